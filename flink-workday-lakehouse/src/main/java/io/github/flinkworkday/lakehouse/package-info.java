/** Iceberg and Delta Lake as destinations. */
package io.github.flinkworkday.lakehouse;
