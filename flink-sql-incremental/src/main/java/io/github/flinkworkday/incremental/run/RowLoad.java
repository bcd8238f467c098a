package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/** A stage or fact load. It reads the waiting rows, or the groups that they name, or everything. */
@Internal
public final class RowLoad {
    private static final Logger LOG = LoggerFactory.getLogger(RowLoad.class);

    private static final String GUARD_ADVICE =
            "A source that lost its rights or has a new filter looks just like this. If the rows are really gone, set 'load.max-delete-share' to '1' for one load.";

    private final Run run;
    private final LoadDefinition load;
    private final RowType columns;
    private final RowType scratchType;

    /** {@code columns} are those of the table that its rows fill. */
    RowLoad(Run run, RowType columns) {
        this.run = run;
        this.load = run.load;
        this.columns = columns;
        this.scratchType = RowColumns.scratchType(load, run.types, columns);
    }

    public static Evaluation forWarehouse(Run run) {
        RowLoad load = new RowLoad(run, run.session.tables().require(run.load.table).dataType());
        RepeatGuard guard = new RepeatGuard(run);
        guard.check();
        run.rehearse(load.scratchType, load.merge());
        Evaluation evaluation = load.evaluate();
        guard.remember();
        return evaluation;
    }

    Evaluation evaluate() {
        StagedRows staged = run.stage(scratchType, load.key);
        ScratchTable rows = staged.scratch();
        Merge.Builder merge = merge();
        if (load.isSnapshot()) {
            readSnapshot(rows, merge);
        } else if (load.group.isEmpty()) {
            readIncrement(rows, merge);
        } else {
            readGroups(rows, merge);
        }
        return new Evaluation(staged, merge);
    }

    private void readSnapshot(ScratchTable rows, Merge.Builder merge) {
        readSources(rows, source -> "TRUE");
        merge.guard(DeleteGuard.of(load.maxDeleteShare, GUARD_ADVICE));
        if (!load.protect && load.write != WriteMode.INSERT_NEW) {
            merge.deleteMissing(Scope.ALL);
        }
    }

    private void readIncrement(ScratchTable rows, Merge.Builder merge) {
        TrackedSources tracked = new TrackedSources(run);
        if (load.kind != LoadDefinition.Kind.STAGE) {
            if (run.highBounds.fix()) {
                readWaiting(rows, increment -> increment.upTo(run.highBounds.of(increment)));
            }
        } else if (run.purpose != Run.Purpose.LOAD || run.highBounds.mayHaveRows()) {
            readWaiting(rows, Increment::waiting);
            run.highBounds.takeFrom(rows);
        }
        for (TableName table : tracked.withGaps()) {
            LOG.warn(
                    "The tracked changes of {} do not reach back to the last load of {}, which misses those in between. Give it a 'load.group', with which it rebuilds itself in this case.",
                    table,
                    load.table);
        }
        if (!load.sequenceBy.isEmpty()) {
            merge.replacing(Merge.Replaces.NOT_NEWER);
        }
    }

    private void readGroups(ScratchTable rows, Merge.Builder merge) {
        RowType group = ChangedGroups.columns(load, run.types, columns);
        boolean startsOver = run.increments.stream().anyMatch(increment -> increment.low == null);
        ChangedGroups changed = ChangedGroups.find(run, group, startsOver).orElse(null);
        Scope replaced = Scope.ALL;
        if (changed == null) {
            readSources(rows, source -> "TRUE");
        } else if (changed.list.isEmpty()) {
            return;
        } else {
            readSources(rows, changed::filter);
            changed.removeOthers(rows);
            replaced = changed.scope();
        }
        // A protected table keeps the groups that its source has lost.
        merge.deleteMissing(
                load.protect ? Scope.sharing(group.getFieldNames(), rows.name()) : replaced);
    }

    private void readWaiting(ScratchTable rows, Function<Increment, String> condition) {
        run.fill(
                rows,
                run.increments.stream()
                        .map(increment -> select(increment.feed, condition.apply(increment)))
                        .collect(Collectors.toList()));
    }

    /** Reads each source once, even if several sets follow it with a cursor each. */
    private void readSources(ScratchTable rows, Function<TableName, String> condition) {
        run.jobs.startAt(null);
        Map<TableName, String> queries = new LinkedHashMap<>();
        load.feeds.forEach(
                feed ->
                        queries.computeIfAbsent(
                                feed.source, source -> select(feed, condition.apply(source))));
        run.fill(rows, List.copyOf(queries.values()));
    }

    private String select(Feed feed, String condition) {
        String from =
                load.rowsHaveCursor() ? run.sources.withCursor(feed) : run.sources.sql(feed.source);
        return run.select(
                feed, scratchType, column -> valueOf(feed, column), from + " WHERE " + condition);
    }

    private String valueOf(Feed feed, String column) {
        if (column.equals(RowColumns.DELETES)) {
            return run.sources.expression(feed.source, requireNonNull(load.deleteWhen));
        } else if (RowColumns.holdsCursor(load, column)) {
            return load.rowsHaveCursor() ? FlinkSql.name(Increment.CURSOR) : "NULL";
        }
        return run.types.nameOf(feed.source, column);
    }

    private Merge.Builder merge() {
        List<String> sequence = new ArrayList<>(load.sequenceBy);
        sequence.add(Increment.CURSOR);
        Merge.Builder merge =
                run.merge()
                        .helperColumn(Increment.CURSOR)
                        .helperColumn(Feed.POSITION)
                        .sequenceBy(sequence);
        if (load.deleteWhen != null) {
            merge.deleteWhen(RowColumns.DELETES);
        }
        return load.storesCursor() && load.write == WriteMode.HISTORY
                ? merge.ignoreChangesOf(IncrementLog.VALUE)
                : merge;
    }
}
