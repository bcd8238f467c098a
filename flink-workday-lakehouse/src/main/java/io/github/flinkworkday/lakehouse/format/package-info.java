/**
 * What Iceberg and Delta Lake have in common: versions of a table that are made of Parquet files.
 */
package io.github.flinkworkday.lakehouse.format;
