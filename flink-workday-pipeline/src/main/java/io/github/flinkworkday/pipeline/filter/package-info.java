/** A report's {@code row_filter}. Only this part of a pipeline needs Flink's table planner. */
package io.github.flinkworkday.pipeline.filter;
