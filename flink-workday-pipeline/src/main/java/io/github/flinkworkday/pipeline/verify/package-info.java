/** Compares tables with their reports. */
package io.github.flinkworkday.pipeline.verify;
