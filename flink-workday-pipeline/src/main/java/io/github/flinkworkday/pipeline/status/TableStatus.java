package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.Reject;
import io.github.flinkworkday.pipeline.state.Rejects;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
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
 * @param checkedAt the time since which every stored day has been compared with the report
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
        @Nullable Trouble trouble,
        List<Reject> setAside,
        @Nullable Instant checkedAt) {
    /** The words are printed, and stored. */
    @Internal
    public enum State {
        OK,
        FAILED,
        STALE,
        NEVER,
        UNKNOWN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Of a table whose destination could not be asked. */
    static TableStatus unread(PipelineTable table, State state, Trouble trouble) {
        return new TableStatus(table, state, false, null, null, null, trouble, List.of(), null);
    }

    static TableStatus of(
            PipelineTable table,
            List<Attempt> attempts,
            boolean exists,
            @Nullable Object mark,
            Instant now) {
        Comparator<Attempt> byTime = Comparator.comparing(Attempt::latestTime);
        Instant lastSuccess =
                attempts.stream()
                        .filter(Attempt::makesCurrent)
                        .max(byTime)
                        .map(Attempt::latestTime)
                        .orElse(null);
        Optional<Attempt> failure =
                attempts.stream().filter(attempt -> isUnmended(attempt, attempts)).max(byTime);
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
                failure.map(Trouble::of).orElse(null),
                List.of(),
                null);
    }

    TableStatus withSetAside(List<Reject> rows) {
        return new TableStatus(
                table, state, overdue, lastSuccess, last, mark, trouble, rows, checkedAt);
    }

    /** This table, given a load that the history lacks. */
    TableStatus withUnrecordedLoad(Instant loadedAt) {
        return new TableStatus(
                table,
                State.UNKNOWN,
                false,
                loadedAt,
                last,
                mark,
                Trouble.UNRECORDED,
                setAside,
                checkedAt);
    }

    /** This table, given what its sweeps have read. A snapshot is checked by each success. */
    TableStatus withSweepsOf(StoredState stored, Instant now) {
        if (table.shape() == Shape.Kind.SNAPSHOT) {
            return new TableStatus(
                    table, state, overdue, lastSuccess, last, mark, trouble, setAside, lastSuccess);
        }
        Sweeps sweeps = stored.sweeps();
        Point firstStart = stored.properties().firstStart();
        Days all = sweeps.daysOf(table, firstStart);
        Instant earliest = now.minus(table.options().sweeps().longestWait());
        boolean isLate =
                state == State.OK
                        && sweeps.checkedAt(table, firstStart, now)
                                .filter(earliest::isAfter)
                                .isPresent();
        return new TableStatus(
                table,
                isLate ? State.STALE : state,
                overdue,
                lastSuccess,
                last,
                mark,
                isLate ? Trouble.UNSWEPT : trouble,
                setAside,
                sweeps.schedule().checkedAt(all).orElse(null));
    }

    /**
     * For the terminal. Rows that are set aside leave a table ok, since the file allows them, and
     * show here.
     */
    @Nullable
    public String error() {
        return trouble != null ? trouble.message() : Rejects.summary(table, setAside).orElse(null);
    }

    public ExitStatus exitStatus() {
        return state == State.OK ? ExitStatus.DONE : ExitStatus.NEEDS_A_PERSON;
    }

    @Nullable
    public Instant lastAttempt() {
        return last == null ? lastSuccess : last.startedAt();
    }

    private static boolean isUnmended(Attempt attempt, List<Attempt> all) {
        return attempt.result() != Attempt.Result.DONE
                && all.stream().noneMatch(other -> mends(other, attempt));
    }

    /**
     * A backfill that works says nothing of the regular update that failed before it. Of two runs
     * that overlap, the loser may end last.
     */
    private static boolean mends(Attempt other, Attempt failed) {
        boolean inTime =
                failed.lostToAnother()
                        ? !other.latestTime().isBefore(failed.startedAt())
                        : other.latestTime().isAfter(failed.latestTime());
        return other.result() == Attempt.Result.DONE
                && inTime
                && (other.makesCurrent() || Objects.equals(other.update(), failed.update()));
    }
}
