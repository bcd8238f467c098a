package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.SourceTypes;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.ChangedValues;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.job.TextCheck;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** One run of one load: what all kinds have in common. Closing it drops its scratch tables. */
@Internal
public final class Run implements AutoCloseable {

    /** What the rows are read for. */
    @Internal
    public enum Purpose {
        LOAD,
        FULL_REFRESH,
        /** Reads as a full refresh does, and commits nothing. */
        VERIFY
    }

    public final LoadDefinition load;
    final WarehouseWriter target;
    public final Session session;
    public final Sources sources;
    public final SourceTypes types;
    public final Jobs jobs;
    final Purpose purpose;
    public final List<Increment> increments;
    final HighBounds highBounds = new HighBounds(this);

    /** The table's properties as the commit is to leave them. */
    public final Map<String, String> properties;

    /** One of {@link Way}'s. */
    public String way = Way.CURSOR;

    public final List<String> warnings = new ArrayList<>();

    /** Limits what a whole evaluation or a replacement of groups deletes. */
    public DeleteGuard guard = DeleteGuard.NONE;

    private int functions;
    private final List<ScratchTable> scratchTables = new ArrayList<>();

    public Run(
            LoadDefinition load,
            WarehouseWriter target,
            Sources sources,
            SourceTypes types,
            Jobs jobs,
            Purpose purpose,
            Map<String, String> properties) {
        this.load = load;
        this.target = target;
        this.session = target.session();
        this.sources = sources;
        this.types = types;
        this.jobs = jobs;
        this.purpose = purpose;
        this.properties = properties;
        this.increments = Increment.of(load, purpose == Purpose.LOAD ? target.marks() : Marks.NONE);
        if (purpose == Purpose.LOAD && !load.isSnapshot()) {
            // A view may have changed the cursor's type since the table was defined.
            IncrementLog.find(session, load.table)
                    .ifPresent(log -> log.checkCursorType(types.cursorType()));
        }
        jobs.startAt(
                increments.stream()
                        .map(increment -> increment.low)
                        .filter(Objects::nonNull)
                        .min(Values::compare)
                        .orElse(null));
    }

    /** For the rows that are to be committed. */
    public StagedRows stage(RowType type, List<String> key) {
        StagedRows rows = target.stage(type, key);
        scratchTables.add(rows.scratch());
        return rows;
    }

    /** For what the run works out on the way. */
    public ScratchTable createScratch(RowType type) {
        ScratchTable scratch = ScratchTable.create(session, load.table.schema(), type);
        scratchTables.add(scratch);
        return scratch;
    }

    /** A source's column, if the warehouse holds it and can compare its values. */
    public Optional<Column> storedColumn(TableName relation, String name) {
        return FlinkSql.findColumn(name, types.columnsOf(relation).getFieldNames())
                .flatMap(found -> sources.stored(relation).flatMap(table -> table.column(found)))
                .filter(column -> !column.isOpaque());
    }

    /** For a {@link ChangedValues} that no other of this run shares. */
    String newFunctionName() {
        return ChangedValues.NAME + functions++;
    }

    /** Finds the marks for a load that does not go by them. */
    public void findMarks() {
        if (!load.isSnapshot()) {
            highBounds.ignoreNulls().fix();
        }
    }

    /** Runs one job, which writes the rows of all the queries. */
    public void fill(ScratchTable scratch, List<String> queries) {
        jobs.run(
                String.format(
                        "INSERT INTO %s %s",
                        jobs.nameOf(scratch), String.join(" UNION ALL ", queries)),
                load.table);
        if (!scratch.wasWritten()) {
            // With a fixed job id, Flink answers a second job with the result of the first.
            throw Jobs.oneJobOnly("Flink did not run the job that loads " + load.table);
        }
    }

    /**
     * A feed's query for a scratch table that has the column {@link Feed#POSITION}.
     *
     * @param valueOf the expression for each of the other columns, by name
     * @param from all that follows FROM
     */
    public String select(Feed feed, RowType type, UnaryOperator<String> valueOf, String from) {
        Map<String, String> values = new HashMap<>();
        for (RowType.RowField field : type.getFields()) {
            String value =
                    field.getName().equals(Feed.POSITION)
                            ? String.valueOf(load.feeds.indexOf(feed))
                            : valueOf.apply(field.getName());
            // The planner would cut a TIME(3) that is cast to one.
            values.put(
                    field.getName(),
                    field.getType().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                            ? value
                            : FlinkSql.cast(value, field.getType()));
        }
        if (TextCheck.hasText(type)) {
            RowType checked =
                    new RowType(
                            type.getFields().stream()
                                    .filter(
                                            field ->
                                                    load.key.contains(field.getName())
                                                            || TextCheck.hasText(field.getType()))
                                    .collect(Collectors.toList()));
            jobs.define(
                    TextCheck.NAME,
                    new TextCheck(
                            checked,
                            checked.getFieldNames().containsAll(load.key) ? load.key : List.of()));
            values.put(
                    Feed.POSITION,
                    String.format(
                            "%s(%s, %s)",
                            TextCheck.NAME,
                            values.get(Feed.POSITION),
                            checked.getFieldNames().stream()
                                    .map(values::get)
                                    .collect(joining(", "))));
        }
        return String.format(
                "SELECT %s FROM %s",
                type.getFieldNames().stream().map(values::get).collect(joining(", ")), from);
    }

    public Merge.Builder merge() {
        Merge.Builder merge =
                Merge.into(load.tableDefinition())
                        .refresh(purpose == Purpose.LOAD ? Merge.Refresh.NONE : Merge.Refresh.FULL);
        return load.protect ? merge.keepUncovered() : merge;
    }

    /** Fails as the commit would, before any row is read. */
    public void rehearse(RowType scratchType, Merge.Builder merge) {
        if (purpose != Purpose.VERIFY) {
            target.rehearse(scratchType, merge.build(), bookmark());
        }
    }

    /**
     * Moves each mark to its high bound. A snapshot load clears the marks of an earlier definition.
     */
    public Bookmark bookmark() {
        List<Advance> advances =
                increments.stream()
                        .map(
                                increment ->
                                        new Advance(
                                                increment.feed.dataflow,
                                                loggable(increment.low),
                                                highBounds.of(increment),
                                                highBounds.markOf(increment)))
                        .collect(Collectors.toList());
        return new Bookmark(
                purpose == Purpose.LOAD ? "load" : "full-refresh",
                load.isSnapshot() ? null : types.cursorType(),
                advances,
                load.isSnapshot(),
                properties);
    }

    /** A lookback can reach below the least value of the cursor's type. */
    private @Nullable Object loggable(@Nullable Object low) {
        return low instanceof BigDecimal && !Values.fits(types.cursorType(), low) ? null : low;
    }

    @Override
    public void close() {
        scratchTables.forEach(ScratchTable::close);
    }
}
