/** Incremental loads in Flink SQL. This package holds what every part of them throws. */
package io.github.flinkworkday.incremental;
