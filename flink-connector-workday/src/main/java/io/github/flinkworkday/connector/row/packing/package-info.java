/** Packs the fields that a decoder finds into rows, and notes what does not fit. */
package io.github.flinkworkday.connector.row.packing;
