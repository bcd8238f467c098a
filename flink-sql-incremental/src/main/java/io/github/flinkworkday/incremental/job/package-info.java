/** Flink SQL as text, and the batch jobs that run it for a load. */
package io.github.flinkworkday.incremental.job;
