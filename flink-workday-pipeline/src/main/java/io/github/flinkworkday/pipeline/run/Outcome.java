package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.incremental.log.RowCounts;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Locale;

/**
 * What became of one update of one table. The counts are of the commits that were made, also if a
 * later one failed.
 */
@Internal
public record Outcome(
        String table,
        @Nullable String update,
        Result result,
        @Nullable String range,
        long requests,
        RowCounts rows,
        @Nullable Object markBefore,
        @Nullable Object markAfter,
        @Nullable ExplainedException failure) {
    /** How an update ended. */
    @Internal
    public enum Result {
        DONE,
        FAILED,
        NOT_TRIED,
        DRY_RUN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public ExitStatus status() {
        return failure == null ? ExitStatus.DONE : failure.status();
    }
}
