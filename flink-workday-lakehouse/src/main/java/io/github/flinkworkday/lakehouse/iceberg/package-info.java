/** Iceberg tables, through Iceberg's own library. */
package io.github.flinkworkday.lakehouse.iceberg;
