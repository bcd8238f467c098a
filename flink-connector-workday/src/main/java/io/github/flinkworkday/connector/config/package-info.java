/** The options, as users name them. */
package io.github.flinkworkday.connector.config;
