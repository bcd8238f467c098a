/** DuckDB as a warehouse: its dialect, types, memory, files and bulk writing. */
package io.github.flinkworkday.incremental.duckdb;
