/** What becomes of the rows of one response, whatever the protocol: checks, and the spool. */
package io.github.flinkworkday.connector.response;
