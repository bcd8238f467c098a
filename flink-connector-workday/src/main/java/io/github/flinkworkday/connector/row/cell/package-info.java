/** One value of a packed row: from its text to its bytes, and back. */
package io.github.flinkworkday.connector.row.cell;
