/** A warehouse's tables, views and loads as Flink's catalog and procedures. */
package io.github.flinkworkday.incremental.catalog;
