package io.github.flinkworkday.pipeline;

import org.apache.flink.annotation.Internal;

import java.time.Clock;

/** All that the program that runs a pipeline provides. */
@Internal
public record Host(Clock clock, JobRunner jobs, Listener listener) {}
