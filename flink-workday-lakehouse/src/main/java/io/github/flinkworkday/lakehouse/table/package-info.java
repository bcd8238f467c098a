/**
 * A table of either format as a destination: a temporary DuckDB runs the warehouse's merge, and the
 * files that it touched are written anew.
 */
package io.github.flinkworkday.lakehouse.table;
