package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;

/** A stage or fact that reads the rows past its marks, or the groups that they name. */
@Internal
public final class CursorLoad {
    private final Run run;
    private final LoadDefinition load;
    private final RowQueries queries;

    CursorLoad(Run run, RowQueries queries) {
        this.run = run;
        this.load = run.load;
        this.queries = queries;
    }

    /** For a table in the warehouse. */
    public static Evaluation of(Run run) {
        RowQueries queries = new RowQueries(run);
        queries.rehearse();
        return new CursorLoad(run, queries).evaluate();
    }

    Evaluation evaluate() {
        refuseMarksInFuture();
        StagedRows staged = run.staging.stage(queries.scratchType, load.key);
        Merge.Builder merge = queries.merge();
        if (load.group.isEmpty()) {
            readIncrement(staged.scratch(), merge);
        } else {
            readGroups(staged.scratch(), merge);
        }
        return new Evaluation(staged, merge);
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

    private void readIncrement(ScratchTable rows, Merge.Builder merge) {
        TrackedSources tracked = new TrackedSources(run);
        if (load.kind != LoadDefinition.Kind.STAGE) {
            if (run.highBounds.fix()) {
                queries.readWaiting(
                        rows, increment -> increment.upTo(run.highBounds.of(increment)));
            }
        } else if (run.purpose != Run.Purpose.LOAD || run.highBounds.mayHaveRows()) {
            queries.readWaiting(rows, Increment::waiting);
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

    /** A table without a key knows the rows of its mark's time only by their values. */
    private void dropStoredRowsAtMark(Increment increment, ScratchTable rows) {
        Session session = run.session;
        String mark = Sql.literal(increment.low);
        int feed = load.feeds.indexOf(increment.feed);
        String names = quoteAll(queries.columns.getFieldNames());
        String staged = session.sql(rows.name());
        String atMark =
                String.format(
                        "%s WHERE %s = %s AND %s = %s",
                        staged, Feed.POSITION, feed, Increment.CURSOR, mark);
        String late = session.sql(run.staging.createScratch(queries.scratchType).name());
        session.execute(
                String.format(
                        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s EXCEPT ALL SELECT %2$s FROM %4$s WHERE %5$s = %6$s",
                        late,
                        names,
                        atMark,
                        session.sql(load.table),
                        quote(
                                RowColumns.cursorIn(queries.columns, load, increment.feed)
                                        .orElseThrow()),
                        mark));
        session.execute("DELETE FROM " + atMark);
        session.execute(
                String.format(
                        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s", staged, names, late));
    }

    private void readGroups(ScratchTable rows, Merge.Builder merge) {
        run.way = Way.GROUPS;
        RowType group = ChangedGroups.columns(load, run.types, queries.columns);
        boolean startsOver = run.increments.stream().anyMatch(increment -> increment.low == null);
        ChangedGroups changed = ChangedGroups.find(run, group, startsOver).orElse(null);
        Scope replaced = Scope.ALL;
        if (changed == null) {
            queries.readSources(rows, source -> "TRUE");
        } else if (changed.list.isEmpty()) {
            return;
        } else {
            queries.readSources(rows, changed::filter);
            changed.removeOthers(rows);
            replaced = changed.scope();
        }
        // A protected table keeps the groups that its source has lost.
        merge.deleteMissing(
                load.protect ? Scope.sharing(group.getFieldNames(), rows.name()) : replaced);
    }
}
