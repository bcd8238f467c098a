/**
 * The Flink source. The enumerator hands out windows and keeps all state; a reader checks and
 * spools a response, and emits its rows once it has proved whole.
 */
package io.github.flinkworkday.connector.source;
