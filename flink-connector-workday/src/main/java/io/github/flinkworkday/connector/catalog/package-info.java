/** A tenant as a Flink catalog: its WQL data sources, and the reports that a user lists. */
package io.github.flinkworkday.connector.catalog;
