/** Packed rows, which are bytes that compare as their values do, and the columns that they have. */
package io.github.flinkworkday.connector.row;
