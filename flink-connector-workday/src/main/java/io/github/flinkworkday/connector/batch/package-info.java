/**
 * The way in for pipelines, which keep the mark themselves: one planned update as a batch job, and
 * single requests without a job.
 */
package io.github.flinkworkday.connector.batch;
