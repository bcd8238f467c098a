/** One attempt at one window, as Flink carries it to a reader. */
package io.github.flinkworkday.connector.source.split;
