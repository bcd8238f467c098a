package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Fault;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Instant;
import java.util.Objects;
import java.util.function.LongSupplier;

/** Counts one update as it goes, so that a failure can show what was kept. */
final class Tally {
    private final String runId;
    private final PipelineTable table;
    private final Clock clock;
    private final Instant started;
    @Nullable private PreparedUpdate update;
    private LongSupplier requests = () -> 0;
    private RowCounts rows = RowCounts.NONE;
    private int setAside;
    private long superseded;
    @Nullable private Object markBefore;
    @Nullable private Object markAfter;
    @Nullable private Instant checkedAt;

    Tally(String runId, PipelineTable table, Clock clock) {
        this.runId = runId;
        this.table = table;
        this.clock = clock;
        this.started = clock.instant();
    }

    void startsAt(@Nullable Object mark) {
        markBefore = mark;
        markAfter = mark;
    }

    void planned(PreparedUpdate prepared) {
        update = prepared;
        setAside = prepared.stored().coverage().setAside().size();
    }

    void readsWith(ReportReader reader) {
        requests = reader::requests;
    }

    void committed(CommitResult commit, Coverage coverage, long supersededRows) {
        superseded += supersededRows;
        setAside = coverage.setAside().size();
        rows = rows.plus(commit.rows());
        markAfter = commit.marksAfter().get(Dataflow.DEFAULT);
    }

    void checkedSince(Instant time) {
        checkedAt = time;
    }

    long superseded() {
        return superseded;
    }

    long rowsRead() {
        return rows.read();
    }

    Outcome end(Attempt.Result result, @Nullable ExplainedException failure) {
        Attempt attempt =
                new Attempt(
                        runId,
                        table.tableName().name(),
                        update == null ? null : update.name(),
                        started,
                        clock.instant(),
                        result,
                        update == null ? null : update.range(),
                        requests.getAsLong(),
                        rows,
                        Objects.toString(markBefore, null),
                        Objects.toString(markAfter, null),
                        failure == null ? null : Fault.of(failure),
                        failure == null ? null : failure.getMessage(),
                        checkedAt);
        return new Outcome(table, attempt, setAside, superseded, failure);
    }
}
