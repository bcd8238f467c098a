/** Rehearses a run, or compares tables with their reports. Neither changes a table. */
package io.github.flinkworkday.pipeline.check;
