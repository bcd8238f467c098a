package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.SourcePlans;
import io.github.flinkworkday.incremental.analysis.SourceTypes;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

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

    public final Staging staging;

    public Run(
            LoadDefinition load,
            WarehouseWriter target,
            Sources sources,
            SourcePlans plans,
            Jobs jobs,
            Purpose purpose,
            Map<String, String> properties) {
        this.load = load;
        this.target = target;
        this.session = target.session();
        this.sources = sources;
        this.types = plans.types();
        this.jobs = jobs;
        this.purpose = purpose;
        this.staging = new Staging(load, target, plans, jobs);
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

    /** A source's column, if the warehouse holds it and can compare its values. */
    public Optional<Column> storedColumn(TableName relation, String name) {
        return FlinkSql.findColumn(name, types.columnsOf(relation).getFieldNames())
                .flatMap(found -> sources.stored(relation).flatMap(table -> table.column(found)))
                .filter(column -> !column.isOpaque());
    }

    /** Finds the marks for a load that does not go by them. */
    public void findMarks() {
        if (!load.isSnapshot()) {
            highBounds.ignoreNulls().fix();
        }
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
            target.rehearse(scratchType, merge.build(), bookmark(), List.of());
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
        staging.close();
    }
}
