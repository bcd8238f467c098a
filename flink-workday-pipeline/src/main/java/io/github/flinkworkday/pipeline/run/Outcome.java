package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.history.Attempt;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * An attempt at a table, with how many of its rows are set aside, and the failure that ended it.
 */
@Internal
public record Outcome(
        PipelineTable table, Attempt attempt, int setAside, @Nullable ExplainedException failure) {
    public ExitStatus status() {
        return failure == null ? ExitStatus.DONE : failure.status();
    }
}
