package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** A stage or fact load. It reads the waiting rows, or the groups that they name, or everything. */
@Internal
public final class RowLoad {

    /** The position of the list of groups for which a row was read. */
    private static final String LIST = "_incremental_list";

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

    /** Reads the rows past the marks, or the groups that they name. */
    public static Evaluation byCursor(Run run) {
        RowLoad load = new RowLoad(run, run.session.tables().require(run.load.table).dataType());
        RepeatGuard guard = new RepeatGuard(run);
        guard.check();
        run.rehearse(load.scratchType, load.merge());
        Evaluation evaluation = load.evaluate();
        guard.remember();
        return evaluation;
    }

    /** Reads all rows, whatever the marks, to make the table equal to them. */
    public static Evaluation whole(Run run) {
        RowLoad load = prepared(run);
        StagedRows staged = run.stage(load.scratchType, run.load.key);
        Merge.Builder merge = load.merge();
        load.readWhole(staged.scratch(), merge);
        return new Evaluation(staged, merge);
    }

    /** Reads the rows of these groups, to replace the stored ones. */
    public static Evaluation ofGroups(Run run, List<ChangedGroups> lists) {
        return prepared(run).replace(lists);
    }

    private static RowLoad prepared(Run run) {
        RowLoad load = new RowLoad(run, run.session.tables().require(run.load.table).dataType());
        run.rehearse(load.scratchType, load.merge());
        RepeatGuard.forget(run.properties);
        return load;
    }

    Evaluation evaluate() {
        refuseMarksInFuture();
        StagedRows staged = run.stage(scratchType, load.key);
        ScratchTable rows = staged.scratch();
        Merge.Builder merge = merge();
        if (load.group.isEmpty()) {
            readIncrement(rows, merge);
        } else {
            readGroups(rows, merge);
        }
        return new Evaluation(
                staged, run.purpose == Run.Purpose.FULL_REFRESH ? merge.guard(run.guard) : merge);
    }

    /** Earlier releases let a row take the mark there. */
    private void refuseMarksInFuture() {
        for (Increment increment : run.increments) {
            if (HighBounds.isInFuture(increment.low)
                    && run.target
                            .marks()
                            .entry(increment.feed.dataflow)
                            .filter(LogEntry::isOfALoad)
                            .isPresent()) {
                throw invalid(
                        "The mark of %s is in the future, so its loads pass over all rows until then. Insert an earlier one into %s.",
                        load.table, load.table.log());
            }
        }
    }

    private void readWhole(ScratchTable rows, Merge.Builder merge) {
        readSources(rows, this::hasCursorValue);
        takeMarksFrom(rows);
        merge.guard(run.guard);
        if (deletesMissing()) {
            merge.deleteMissing(Scope.ALL);
        }
    }

    private Evaluation replace(List<ChangedGroups> lists) {
        List<RowType.RowField> fields = new ArrayList<>(scratchType.getFields());
        fields.add(new RowType.RowField(LIST, new IntType()));
        RowType type = new RowType(fields);
        StagedRows staged = run.stage(type, load.key);
        List<String> queries = new ArrayList<>();
        for (int list = 0; list < lists.size(); list++) {
            String position = String.valueOf(list);
            for (Feed feed : oneFeedPerSource()) {
                String from =
                        from(feed)
                                + " WHERE "
                                + hasCursorValue(feed.source)
                                + " AND "
                                + lists.get(list).filter(feed.source);
                queries.add(
                        run.select(
                                feed,
                                type,
                                column -> column.equals(LIST) ? position : valueOf(feed, column),
                                from));
            }
        }
        run.jobs.startAt(null);
        run.fill(staged.scratch(), queries);
        GroupUnion groups = new GroupUnion(run, lists);
        groups.keepEachRowOnce(staged.scratch(), LIST);
        takeMarksFrom(staged.scratch());
        Merge.Builder merge = merge().helperColumn(LIST);
        if (deletesMissing()) {
            groups.guardNetLoss(staged.scratch());
            merge.deleteMissing(groups.scope());
        }
        return new Evaluation(staged, merge);
    }

    private boolean deletesMissing() {
        return !load.protect && load.write != WriteMode.INSERT_NEW;
    }

    private void takeMarksFrom(ScratchTable rows) {
        if (!load.isSnapshot()) {
            run.highBounds.ignoreNulls().takeFrom(rows);
            run.highBounds.holdBackMarks(rows);
        }
    }

    /** The condition for the rows that {@code load.on-null} does not skip under every cursor. */
    private String hasCursorValue(TableName source) {
        if (load.onNull != LoadDefinition.OnNull.SKIP) {
            return "TRUE";
        }
        return load.feeds.stream()
                .filter(feed -> feed.source.equals(source))
                .map(feed -> run.sources.expression(source, feed.cursor) + " IS NOT NULL")
                .collect(joining(" OR ", "(", ")"));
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
        run.highBounds.holdBackMarks(rows);
        if (!load.mayReadAgain()) {
            run.increments.stream()
                    .filter(increment -> increment.inclusive)
                    .forEach(increment -> dropStoredRowsAtMark(increment, rows));
        }
        if (run.purpose == Run.Purpose.LOAD) {
            tracked.refuseGaps();
        }
        if (!load.sequenceBy.isEmpty()) {
            merge.replacing(Merge.Replaces.NOT_NEWER);
        }
    }

    /** A stage without a key knows the rows of its mark's time only by their values. */
    private void dropStoredRowsAtMark(Increment increment, ScratchTable rows) {
        Session session = run.session;
        String mark = Sql.literal(increment.low);
        int feed = load.feeds.indexOf(increment.feed);
        String names = quoteAll(columns.getFieldNames());
        String staged = session.sql(rows.name());
        String atMark =
                String.format(
                        "%s WHERE %s = %s AND %s = %s",
                        staged, Feed.POSITION, feed, Increment.CURSOR, mark);
        String late = session.sql(run.createScratch(scratchType).name());
        session.execute(
                String.format(
                        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s EXCEPT ALL SELECT %2$s FROM %4$s WHERE %5$s = %6$s",
                        late, names, atMark, session.sql(load.table), IncrementLog.VALUE, mark));
        session.execute("DELETE FROM " + atMark);
        session.execute(
                String.format(
                        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s", staged, names, late));
    }

    private void readGroups(ScratchTable rows, Merge.Builder merge) {
        run.way = Way.GROUPS;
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

    private void readSources(ScratchTable rows, Function<TableName, String> condition) {
        run.jobs.startAt(null);
        run.fill(
                rows,
                oneFeedPerSource().stream()
                        .map(feed -> select(feed, condition.apply(feed.source)))
                        .collect(Collectors.toList()));
    }

    /** Several sets may follow one source, with a cursor each. */
    private Collection<Feed> oneFeedPerSource() {
        Map<TableName, Feed> feeds = new LinkedHashMap<>();
        load.feeds.forEach(feed -> feeds.putIfAbsent(feed.source, feed));
        return feeds.values();
    }

    private String select(Feed feed, String condition) {
        return run.select(
                feed,
                scratchType,
                column -> valueOf(feed, column),
                from(feed) + " WHERE " + condition);
    }

    private String from(Feed feed) {
        return load.rowsHaveCursor() ? run.sources.withCursor(feed) : run.sources.sql(feed.source);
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
