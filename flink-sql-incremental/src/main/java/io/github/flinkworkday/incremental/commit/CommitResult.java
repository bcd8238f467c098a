package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.log.RowCounts;

import org.apache.flink.annotation.Internal;

import java.util.List;

/** What a commit changed. */
@Internal
public final class CommitResult {
    private final RowCounts rows;
    private final Marks before;
    private final Marks after;
    private final List<String> addedColumns;
    private final List<String> absentColumns;

    CommitResult(
            RowCounts rows,
            Marks before,
            Marks after,
            List<String> addedColumns,
            List<String> absentColumns) {
        this.rows = rows;
        this.before = before;
        this.after = after;
        this.addedColumns = List.copyOf(addedColumns);
        this.absentColumns = List.copyOf(absentColumns);
    }

    public RowCounts rows() {
        return rows;
    }

    public Marks marksBefore() {
        return before;
    }

    public Marks marksAfter() {
        return after;
    }

    /** The columns that an existing table gained. */
    public List<String> addedColumns() {
        return addedColumns;
    }

    /** The table's columns that the load did not have, and that kept their values. */
    public List<String> absentColumns() {
        return absentColumns;
    }
}
