/** The rows of one response, which are checked and spooled until it has proved whole. */
package io.github.flinkworkday.connector.protocol;
