package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Attempt;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * An attempt at a table, and the failure that ended it.
 *
 * @param setAside the rows that the table lacks, since they don't fit
 * @param superseded the rows that were read, and lost to a later version of their key
 */
@Internal
public record Outcome(
        PipelineTable table,
        Attempt attempt,
        int setAside,
        long superseded,
        @Nullable ExplainedException failure) {
    public ExitStatus status() {
        return failure == null ? ExitStatus.DONE : failure.status();
    }
}
