package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.List;

/**
 * A stage or fact that reads all rows or some groups, whatever its marks, and makes the stored ones
 * equal to them.
 */
@Internal
public final class ReplacingLoad {
    /** The position of the list of groups for which a row was read. */
    private static final String LIST = "_incremental_list";

    private final Run run;
    private final LoadDefinition load;
    private final DeleteGuard guard;
    private final RowQueries queries;

    public ReplacingLoad(Run run, DeleteGuard guard) {
        this.run = run;
        this.load = run.load;
        this.guard = guard;
        this.queries = new RowQueries(run);
    }

    public Evaluation whole() {
        queries.rehearse();
        StagedRows staged = run.staging.stage(queries.scratchType, load.key);
        queries.readSources(staged.scratch(), queries::hasCursorValue);
        takeMarksFrom(staged.scratch());
        Merge.Builder merge = queries.merge().guard(guard);
        if (deletesMissing()) {
            merge.deleteMissing(Scope.ALL);
        }
        return new Evaluation(staged, merge);
    }

    public Evaluation ofGroups(List<ChangedGroups> lists) {
        List<RowType.RowField> fields = new ArrayList<>(queries.scratchType.getFields());
        fields.add(new RowType.RowField(LIST, new IntType()));
        StagedRows staged = run.staging.stage(new RowType(fields), load.key);
        queries.readGroups(staged.scratch(), lists, LIST);
        GroupUnion groups = new GroupUnion(run, lists);
        groups.keepEachRowOnce(staged.scratch(), LIST);
        takeMarksFrom(staged.scratch());
        Merge.Builder merge = queries.merge().helperColumn(LIST);
        if (deletesMissing()) {
            groups.guardNetLoss(staged.scratch(), guard);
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
}
