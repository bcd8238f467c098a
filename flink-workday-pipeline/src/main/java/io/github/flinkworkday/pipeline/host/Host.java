package io.github.flinkworkday.pipeline.host;

import java.time.Clock;
import org.apache.flink.annotation.Internal;

/** All that the program that runs a pipeline provides. */
@Internal public record Host(Clock clock, JobRunner jobs, Listener listener) {}
