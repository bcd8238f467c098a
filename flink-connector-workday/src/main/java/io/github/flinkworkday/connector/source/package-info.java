/**
 * The Flink source. The enumerator hands out windows and keeps all state; a reader emits the rows
 * of a response once it has proved whole.
 */
package io.github.flinkworkday.connector.source;
