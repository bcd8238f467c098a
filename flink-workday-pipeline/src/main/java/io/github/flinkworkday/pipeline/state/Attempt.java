package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.RowCounts;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/**
 * One update of one table, or the failure to make it: a row of the history. The counts are of the
 * commits that were made, also if a later one failed.
 *
 * @param update null if it failed before that was decided
 * @param endedAt null while it is running, and if its process was killed
 * @param error the failure's message, which is never stored
 * @param checkedAt the time since which all days that are swept had been compared with the report
 */
@Internal
public record Attempt(
        String runId,
        String table,
        @Nullable String update,
        Instant startedAt,
        @Nullable Instant endedAt,
        Result result,
        @Nullable String range,
        long requests,
        RowCounts rows,
        @Nullable String markBefore,
        @Nullable String markAfter,
        @Nullable Fault fault,
        @Nullable String error,
        @Nullable Instant checkedAt) {
    /** Version 2 adds {@code checked_at}. */
    static final int FORMAT_VERSION = 2;

    static final String RUN_ID = "run_id";
    static final String TABLE = "table_name";
    static final String UPDATE = "update_kind";
    static final String STARTED_AT = "started_at";
    static final String RESULT = "result";
    static final String ERROR_KIND = "error_kind";
    static final RowType COLUMNS =
            (RowType)
                    LogicalTypeParser.parse(
                            """
        ROW<run_id STRING, table_name STRING, update_kind STRING, started_at TIMESTAMP_LTZ(6), ended_at TIMESTAMP_LTZ(6),
            `result` STRING, date_range STRING, requests BIGINT, rows_read BIGINT, rows_inserted BIGINT, rows_updated BIGINT,
            rows_deleted BIGINT, mark_before STRING, mark_after STRING, error_kind STRING, error STRING, checked_at TIMESTAMP_LTZ(6)>""",
                            Attempt.class.getClassLoader());

    /** The updates that speak for only a part of a table, and so don't make it current. */
    public static final List<String> PARTIAL_UPDATES = List.of("backfill", "sweep");

    /** How an attempt ended. The words are stored. */
    @Internal
    public enum Result {
        DONE,
        FAILED,
        NOT_TRIED,
        DRY_RUN,
        UNFINISHED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /**
     * What stands for a table from the start of a run until the table's own attempts replace it.
     */
    public static Attempt unfinished(
            String runId, String table, @Nullable String update, Instant now) {
        return new Attempt(
                runId,
                table,
                update,
                now,
                null,
                Result.UNFINISHED,
                null,
                0,
                RowCounts.NONE,
                null,
                null,
                null,
                null,
                null);
    }

    public Instant latestTime() {
        return requireNonNullElse(endedAt, startedAt);
    }

    public Duration duration() {
        return Duration.between(startedAt, latestTime());
    }

    public boolean makesCurrent() {
        return result == Result.DONE && !PARTIAL_UPDATES.contains(update);
    }

    /** Whether it failed only because another run or process had the table. */
    public boolean lostToAnother() {
        return fault != null && fault.isBusy();
    }

    Row toRow() {
        // The column at fault may have a name that no warehouse can hold.
        List<Object> values =
                Arrays.asList(
                        runId,
                        table,
                        update,
                        startedAt.truncatedTo(ChronoUnit.MICROS),
                        endedAt == null ? null : endedAt.truncatedTo(ChronoUnit.MICROS),
                        result.toString(),
                        range,
                        requests,
                        rows.read(),
                        rows.inserted(),
                        rows.updated(),
                        rows.deleted(),
                        markBefore,
                        markAfter,
                        fault == null ? null : fault.kind(),
                        fault == null ? null : fault.sentence().replaceAll("[\\x00\\p{Cs}]", "?"),
                        checkedAt);
        Row row = Row.withNames();
        for (int i = 0; i < values.size(); i++) {
            row.setField(COLUMNS.getFieldNames().get(i), values.get(i));
        }
        return row;
    }

    static Attempt of(Row row) {
        ToLongFunction<String> count =
                column -> requireNonNullElse(row.<Long>getFieldAs(column), 0L);
        Result result =
                Stream.of(Result.values())
                        .filter(each -> each.toString().equals(row.getField(RESULT)))
                        .findFirst()
                        .orElse(Result.FAILED);
        String kind = row.getFieldAs(ERROR_KIND);
        return new Attempt(
                row.getFieldAs(RUN_ID),
                row.getFieldAs(TABLE),
                row.getFieldAs(UPDATE),
                row.getFieldAs(STARTED_AT),
                row.getFieldAs("ended_at"),
                result,
                row.getFieldAs("date_range"),
                count.applyAsLong("requests"),
                new RowCounts(
                        count.applyAsLong("rows_read"),
                        count.applyAsLong("rows_inserted"),
                        count.applyAsLong("rows_updated"),
                        0,
                        count.applyAsLong("rows_deleted")),
                row.getFieldAs("mark_before"),
                row.getFieldAs("mark_after"),
                kind == null ? null : Fault.parse(kind, row.getFieldAs("error")),
                null,
                row.getFieldAs("checked_at"));
    }
}
