/** Rehearses a run, and writes nothing. */
package io.github.flinkworkday.pipeline.check;
