package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.Map;

/** What a commit changed. */
@Internal
public final class CommitResult {
    private final RowCounts rows;
    private final Map<Dataflow, Object> marksBefore;
    private final Map<Dataflow, Object> marksAfter;
    private final List<String> addedColumns;
    private final List<String> absentColumns;

    public CommitResult(
            RowCounts rows,
            Map<Dataflow, Object> marksBefore,
            Map<Dataflow, Object> marksAfter,
            List<String> addedColumns,
            List<String> absentColumns) {
        this.rows = rows;
        this.marksBefore = Map.copyOf(marksBefore);
        this.marksAfter = Map.copyOf(marksAfter);
        this.addedColumns = List.copyOf(addedColumns);
        this.absentColumns = List.copyOf(absentColumns);
    }

    public RowCounts rows() {
        return rows;
    }

    /** Of the bookmark's dataflows, as far as they have one. */
    public Map<Dataflow, Object> marksBefore() {
        return marksBefore;
    }

    public Map<Dataflow, Object> marksAfter() {
        return marksAfter;
    }

    /** The columns that an existing table gained. */
    public List<String> addedColumns() {
        return addedColumns;
    }

    /** The table's columns that were not staged, and that kept their values. */
    public List<String> absentColumns() {
        return absentColumns;
    }
}
