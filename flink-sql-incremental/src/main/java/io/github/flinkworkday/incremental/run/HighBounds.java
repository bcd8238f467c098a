package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.IncrementSource;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** The high bound of each feed in one run: the greatest cursor value among its waiting rows. */
final class HighBounds {
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    private final Run run;
    private final Map<Dataflow, Object> highBounds = new HashMap<>();

    /** The greatest values that are not in the future, of the feeds whose high bound is. */
    private final Map<Dataflow, Object> presentBounds = new HashMap<>();

    private boolean ignoresNulls;

    HighBounds(Run run) {
        this.run = run;
    }

    /** For a load that does not go by its cursor, and so misses no row that lacks one. */
    HighBounds ignoreNulls() {
        ignoresNulls = true;
        return this;
    }

    /**
     * The new mark. One in the future would pass over all rows until then. Null leaves the old one.
     */
    @Nullable
    Object markOf(Increment increment) {
        return isInFuture(of(increment))
                ? presentBounds.get(increment.feed.dataflow)
                : of(increment);
    }

    /**
     * Finds the marks of the feeds that have rows in the future, which each load then reads again.
     */
    void holdBackMarks(ScratchTable rows) {
        for (Increment increment : run.increments) {
            Object high = of(increment);
            if (high == null || !isInFuture(high)) {
                continue;
            } else if (!run.load.mayReadAgain() && !ignoresNulls) {
                throw invalid(
                        "The cursor '%s' is in the future in a row of %s, and as the mark of %s it would pass over all rows until then. Nothing was changed. Correct that row, or give the table a primary key.",
                        increment.feed.cursor, increment.feed.source, run.load.table);
            }
            String cursor = quote(Increment.CURSOR);
            String present =
                    String.format(
                            "%s WHERE %s = %s AND %s <= %s",
                            run.session.sql(rows.name()),
                            Feed.POSITION,
                            run.load.feeds.indexOf(increment.feed),
                            cursor,
                            Sql.literal(endOfPresent(high)));
            run.session
                    .aggregate("max(" + cursor + ")", run.types.cursorType(), present)
                    .ifPresent(mark -> presentBounds.put(increment.feed.dataflow, mark));
        }
    }

    static boolean isInFuture(@Nullable Object value) {
        return value instanceof Temporal && Values.compare(value, endOfPresent(value)) > 0;
    }

    /** In the type of a value. A date or local time may be that of any zone. */
    private static Object endOfPresent(Object like) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS).plus(CLOCK_SKEW);
        LocalDateTime local = LocalDateTime.ofInstant(now, ZoneOffset.ofHours(14));
        if (like instanceof Instant) {
            return now;
        }
        return like instanceof LocalDate ? local.toLocalDate() : local;
    }

    /** Null if no waiting row had a cursor value. */
    @Nullable
    Object of(Increment increment) {
        return highBounds.get(increment.feed.dataflow);
    }

    /** Finds them before any row is read; false if no row is waiting. */
    boolean fix() {
        long waiting = 0;
        List<Increment> forFlink = new ArrayList<>();
        for (Increment increment : run.increments) {
            Optional<Column> cursor = storedCursor(increment.feed);
            if (cursor.isPresent()) {
                waiting += askWarehouse(increment, cursor.get());
            } else {
                forFlink.add(increment);
            }
        }
        if (!forFlink.isEmpty()) {
            for (Row row :
                    run.jobs.collect(
                            IncrementSource.query(forFlink, run.types.cursorType(), run.sources),
                            run.load.table)) {
                Dataflow flow =
                        new Dataflow(row.getFieldAs("dataflow"), row.getFieldAs("dataflow_set"));
                found(
                        run.load.feeds.get(run.load.dataflows().indexOf(flow)),
                        row.getField("high"),
                        row.<Long>getFieldAs("rows_without_cursor"));
                waiting += row.<Long>getFieldAs("rows_waiting");
            }
        }
        return waiting > 0;
    }

    /**
     * False only if the warehouse can tell, without a job and without evaluating a view, that no
     * row is waiting.
     */
    boolean mayHaveRows() {
        return run.increments.stream().anyMatch(this::mayHaveRows);
    }

    private boolean mayHaveRows(Increment increment) {
        Optional<Column> cursor = storedCursor(increment.feed);
        return cursor.isEmpty()
                || run.sources.stored(increment.feed.changes).orElseThrow().isView()
                || askWarehouse(increment, cursor.get()) > 0;
    }

    /**
     * Takes them from waiting rows that have been read, each with its feed's number and its cursor
     * value.
     */
    void takeFrom(ScratchTable scratch) {
        LogicalType type = run.types.cursorType();
        String cursor = quote(Increment.CURSOR);
        String query =
                String.format(
                        "SELECT %1$s, %2$s, count(*) - count(%3$s) FROM %4$s GROUP BY %1$s",
                        Feed.POSITION,
                        RowReader.asText(
                                "max(" + run.session.dialect().ordered(cursor, type) + ")"),
                        cursor,
                        run.session.sql(scratch.name()));
        for (List<String> row : run.session.texts(query)) {
            Feed feed = run.load.feeds.get(Integer.parseInt(row.get(0)));
            found(feed, RowReader.value(row.get(1), type), Long.parseLong(row.get(2)));
        }
    }

    private Optional<Column> storedCursor(Feed feed) {
        return run.storedColumn(feed.changes, Identifiers.unquote(run.sources.cursorOf(feed)));
    }

    /** The increment source's answer, without the cost of a job. */
    private long askWarehouse(Increment increment, Column cursor) {
        Session session = run.session;
        String name = quote(cursor.name());
        String ordered = session.dialect().ordered(name, cursor.type());
        String source = session.sql(increment.feed.changes);
        String after =
                increment.afterLow(
                        ordered, (operator, bound) -> ordered + operator + Sql.literal(bound));
        String waiting =
                run.load.onNull == LoadDefinition.OnNull.SKIP
                        ? source + " WHERE " + after
                        : session.dialect().rowsWhereOrNull(source, after, name);
        String query =
                String.format(
                        "SELECT %s, count(*), count(%s) FROM %s",
                        RowReader.asText("max(" + ordered + ")"), name, waiting);
        List<String> row = session.texts(query).get(0);
        long rows = Long.parseLong(row.get(1));
        Object high = RowReader.value(row.get(0), run.types.cursorType());
        found(increment.feed, high, rows - Long.parseLong(row.get(2)));
        return rows;
    }

    private void found(Feed feed, @Nullable Object high, long withoutCursor) {
        if (withoutCursor > 0 && !ignoresNulls && run.load.onNull == LoadDefinition.OnNull.FAIL) {
            throw invalid(
                    "The cursor '%s' is NULL in %d of the rows of %s, so %s was not loaded. Give those rows a value, or set 'load.on-null' to 'skip' or 'load'.",
                    feed.cursor, withoutCursor, feed.changes, run.load.table);
        }
        highBounds.put(feed.dataflow, high);
    }
}
