/** Asks Workday: for an XSD from this process, and for rows through a Flink job. */
package io.github.flinkworkday.pipeline.read;
