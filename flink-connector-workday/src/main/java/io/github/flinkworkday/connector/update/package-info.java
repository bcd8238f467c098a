/**
 * Which requests an update makes, and how far they move the mark: ranges, windows and partitions.
 * Plain classes, without Flink or I/O.
 */
package io.github.flinkworkday.connector.update;
