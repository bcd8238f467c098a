/** The Workday source as a Flink SQL table, with its push-down. */
package io.github.flinkworkday.connector.table;
