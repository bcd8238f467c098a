package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.history.Attempt;
import io.github.flinkworkday.pipeline.history.Rejects;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Reject;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * How one table is doing.
 *
 * @param overdue whether its last success is older than its {@code freshness}, which a failed
 *     table's can be too
 * @param last its newest attempt, if the history has one
 */
@Internal
public record TableStatus(
        PipelineTable table,
        State state,
        boolean overdue,
        @Nullable Instant lastSuccess,
        @Nullable Attempt last,
        @Nullable Object mark,
        @Nullable String error,
        int setAside) {
    /** The words are printed, and stored. */
    @Internal
    public enum State {
        OK,
        FAILED,
        STALE,
        NEVER;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param loadedAt when the table's own log last saw a load, which serves if the history has
     *     none
     */
    static TableStatus of(
            PipelineTable table,
            List<Attempt> attempts,
            boolean exists,
            @Nullable Instant loadedAt,
            @Nullable Object mark,
            Instant now) {
        Comparator<Attempt> byTime = Comparator.comparing(Attempt::latestTime);
        Instant lastSuccess =
                attempts.stream()
                        .filter(Attempt::makesCurrent)
                        .max(byTime)
                        .map(Attempt::latestTime)
                        .orElse(loadedAt);
        Optional<Attempt> failure =
                attempts.stream()
                        .filter(
                                attempt ->
                                        attempt.result() != Attempt.Result.DONE
                                                && attempts.stream()
                                                        .noneMatch(later -> mends(later, attempt)))
                        .max(byTime);
        boolean overdue =
                lastSuccess != null
                        && table.options()
                                .freshness()
                                .filter(limit -> lastSuccess.plus(limit).isBefore(now))
                                .isPresent();
        State state =
                failure.isPresent()
                        ? State.FAILED
                        : lastSuccess == null || !exists
                                ? State.NEVER
                                : overdue ? State.STALE : State.OK;
        return new TableStatus(
                table,
                state,
                overdue,
                lastSuccess,
                attempts.stream().max(byTime).orElse(null),
                mark,
                failure.map(TableStatus::errorOf).orElse(null),
                0);
    }

    /**
     * Rows that are set aside leave a table ok, since the file allows them. They show where an
     * error would.
     */
    TableStatus withSetAside(List<Reject> rows) {
        return new TableStatus(
                table,
                state,
                overdue,
                lastSuccess,
                last,
                mark,
                error != null ? error : Rejects.summary(table, rows).orElse(null),
                rows.size());
    }

    @Nullable
    public Instant lastAttempt() {
        return last == null ? lastSuccess : last.startedAt();
    }

    /** A backfill that works says nothing of the regular update that failed before it. */
    private static boolean mends(Attempt later, Attempt failed) {
        return later.result() == Attempt.Result.DONE
                && later.latestTime().isAfter(failed.latestTime())
                && (later.makesCurrent() || Objects.equals(later.update(), failed.update()));
    }

    @Nullable
    private static String errorOf(Attempt failed) {
        return failed.result() == Attempt.Result.UNFINISHED
                        || "interrupted".equals(failed.errorKind())
                ? "The run did not finish: it was stopped or killed after %s. Table and mark are as of the last commit."
                        .formatted(failed.startedAt().truncatedTo(ChronoUnit.SECONDS))
                : failed.error();
    }
}
