package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.error.ExitStatus;

import org.apache.flink.annotation.Internal;

/** The result of one check of one table. A failure has the status that the command ends with. */
@Internal
public record Finding(
        String table, String check, String result, String detail, ExitStatus status) {}
