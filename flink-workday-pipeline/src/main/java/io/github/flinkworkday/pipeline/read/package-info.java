/**
 * Asks Workday, for several reports at once and within one budget for each tenant: for an XSD from
 * this process, and for rows through a Flink job.
 */
package io.github.flinkworkday.pipeline.read;
