package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Sql;
import io.github.flinkworkday.incremental.warehouse.Values;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static java.util.stream.Collectors.joining;

/** One run of one load: what all kinds have in common. */
final class Run {
    final LoadDefinition load;
    final TableLoad target;
    final Session session;
    final Sources sources;
    final SourceTypes types;
    final Jobs jobs;
    final boolean fullRefresh;
    final List<Increment> increments;
    private final Map<Dataflow, Object> highs = new HashMap<>();

    Run(LoadDefinition load, TableLoad target, Sources sources, Jobs jobs, boolean fullRefresh) {
        this.load = load;
        this.target = target;
        this.session = target.session();
        this.sources = sources;
        this.types = new SourceTypes(load, sources, jobs);
        this.jobs = jobs;
        this.fullRefresh = fullRefresh;
        this.increments = Increment.of(load, fullRefresh ? Marks.NONE : target.marks());
        if (!fullRefresh) {
            // A view may have changed the cursor's type since the table was defined.
            IncrementLog.find(session, load.table)
                    .ifPresent(
                            log -> {
                                log.checkCursorType(types.cursorType());
                                log.overrides().refuseThoseForNobody(load.dataflows());
                            });
        }
        jobs.startAt(
                increments.stream()
                        .map(increment -> increment.low)
                        .filter(Objects::nonNull)
                        .min(Values::compare)
                        .orElse(null));
    }

    /** Fixes each feed's high bound through the increment source; false if no row is waiting. */
    boolean fixHighs() {
        long waiting = 0;
        List<Increment> forFlink = new ArrayList<>();
        for (Increment increment : increments) {
            Optional<Column> cursor = storedCursor(increment.feed);
            if (cursor.isPresent()) {
                waiting += askWarehouse(increment, cursor.get());
            } else {
                forFlink.add(increment);
            }
        }
        if (!forFlink.isEmpty()) {
            for (Row row :
                    jobs.collect(
                            IncrementSource.query(forFlink, types.cursorType(), sources),
                            load.table)) {
                found(
                        new Dataflow(row.getFieldAs("dataflow"), row.getFieldAs("dataflow_set")),
                        row.getField("high"),
                        row.<Long>getFieldAs("rows_without_cursor"));
                waiting += row.<Long>getFieldAs("rows_waiting");
            }
        }
        return waiting > 0;
    }

    /** The cursor, if it is a column of one of the warehouse's own tables. */
    private Optional<Column> storedCursor(Feed feed) {
        return FlinkSql.findColumn(
                        Identifiers.unquote(sources.cursorOf(feed)),
                        types.columnsOf(feed).getFieldNames())
                .flatMap(
                        name ->
                                session.tables()
                                        .find(feed.source)
                                        .flatMap(table -> table.column(name)))
                .filter(column -> !column.isOpaque());
    }

    /** The increment source's answer, without the cost of a job. */
    private long askWarehouse(Increment increment, Column cursor) {
        String name = quote(cursor.name());
        String ordered = session.dialect().ordered(name, cursor.type());
        String source = session.sql(increment.feed.source);
        String after =
                increment.afterLow(
                        ordered, (operator, bound) -> ordered + operator + Sql.literal(bound));
        String waiting =
                load.onNull == LoadDefinition.OnNull.SKIP
                        ? source + " WHERE " + after
                        : session.dialect().rowsWhereOrNull(source, after, name);
        return session.query(
                        "SELECT "
                                + RowReader.asText("max(" + ordered + ")")
                                + ", count(*), count("
                                + name
                                + ") FROM "
                                + waiting,
                        row -> {
                            found(
                                    increment.feed.dataflow,
                                    RowReader.value(row, 1, types.cursorType()),
                                    row.getLong(2) - row.getLong(3));
                            return row.getLong(2);
                        })
                .get(0);
    }

    /** Notes the greatest cursor value that a feed has, and how many of its rows have none. */
    void found(Dataflow dataflow, @Nullable Object high, long withoutCursor) {
        Feed feed = load.feeds.get(load.dataflows().indexOf(dataflow));
        if (withoutCursor > 0 && load.onNull == LoadDefinition.OnNull.FAIL) {
            throw invalid(
                    "The cursor '%s' is NULL in %d of the rows of %s, so %s was not loaded. Give those rows a value, or set 'load.on-null' to 'skip' or 'load'.",
                    feed.cursor, withoutCursor, feed.source, load.table);
        }
        highs.put(dataflow, high);
    }

    @Nullable
    Object high(Increment increment) {
        return highs.get(increment.feed.dataflow);
    }

    void fill(ScratchTable scratch, List<String> queries) {
        jobs.run(
                "INSERT INTO " + jobs.nameOf(scratch) + " " + String.join(" UNION ALL ", queries),
                load.table);
        if (!scratch.wasWritten()) {
            // With a fixed job id, Flink answers a second job with the result of the first.
            throw Jobs.oneJobOnly("Flink did not run the job that loads " + load.table);
        }
    }

    /**
     * An expression for a feed's number. It checks the text among these values, where a writer
     * cannot.
     */
    String numberOf(Increment increment, RowType type, List<String> key, List<String> values) {
        String number = String.valueOf(increments.indexOf(increment));
        List<RowType.RowField> checked =
                type.getFields().stream()
                        .filter(
                                field ->
                                        key.contains(field.getName())
                                                || TextCheck.hasText(field.getType()))
                        .collect(Collectors.toList());
        if (!TextCheck.hasText(type)) {
            return number;
        }
        jobs.define(TextCheck.NAME, new TextCheck(new RowType(checked), key));
        return checked.stream()
                .map(field -> values.get(type.getFieldIndex(field.getName())))
                .collect(joining(", ", TextCheck.NAME + "(" + number + ", ", ")"));
    }

    Merge.Builder merge() {
        return Merge.of(load.write, load.key)
                .keepShape()
                .refresh(fullRefresh ? Merge.Refresh.FULL : Merge.Refresh.NONE);
    }

    /** Moves each mark to its high bound, and keeps the table's properties. */
    Bookmark bookmark() {
        return bookmark(fullRefresh ? Map.of() : target.properties());
    }

    Bookmark bookmark(Map<String, String> properties) {
        List<Advance> advances =
                increments.stream()
                        .map(
                                increment ->
                                        new Advance(
                                                increment.feed.dataflow,
                                                loggable(increment.low),
                                                high(increment),
                                                high(increment)))
                        .collect(Collectors.toList());
        return new Bookmark(
                fullRefresh ? "full-refresh" : "load",
                types.cursorType(),
                advances,
                false,
                properties);
    }

    /** A lookback can reach below the least value of the cursor's type. */
    private @Nullable Object loggable(@Nullable Object low) {
        return low instanceof BigDecimal && !Values.fits(types.cursorType(), low) ? null : low;
    }
}
