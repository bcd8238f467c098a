package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.incremental.commit.CommitResult;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.RowCounts;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.read.ReportReader;

import javax.annotation.Nullable;

import java.util.function.LongSupplier;

/** Counts one update as it goes, so that a failure can show what was kept. */
final class Tally {
    private final String table;
    @Nullable private Prepared update;
    private LongSupplier requests = () -> 0;
    private RowCounts rows = RowCounts.NONE;
    @Nullable private Object markBefore;
    @Nullable private Object markAfter;

    Tally(String table) {
        this.table = table;
    }

    void startsAt(@Nullable Object mark) {
        markBefore = mark;
        markAfter = mark;
    }

    void planned(Prepared prepared) {
        update = prepared;
    }

    void readsWith(ReportReader reader) {
        requests = reader::requests;
    }

    void committed(CommitResult commit) {
        rows = rows.plus(commit.rows());
        markAfter = commit.marksAfter().of(Dataflow.DEFAULT);
    }

    long rowsRead() {
        return rows.read();
    }

    Outcome end(Outcome.Result result, @Nullable ExplainedException failure) {
        return new Outcome(
                table,
                update == null ? null : update.name(),
                result,
                update == null ? null : update.range(),
                requests.getAsLong(),
                rows,
                markBefore,
                markAfter,
                failure);
    }
}
