package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.PublicEvolving;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one load did. */
@PublicEvolving
public final class LoadResult {
    private final TableName table;
    private final List<Dataflow> dataflows;
    private final CommitResult commit;

    private final String way;
    private final List<String> warnings;

    LoadResult(
            TableName table,
            List<Dataflow> dataflows,
            CommitResult commit,
            String way,
            List<String> warnings) {
        this.way = way;
        this.warnings = List.copyOf(warnings);
        this.table = table;
        this.dataflows = dataflows;
        this.commit = commit;
    }

    /** As {@code schema.name}. */
    public String table() {
        return table.toString();
    }

    /**
     * How the load went about it: {@code nothing changed}, {@code changed groups}, {@code cursor},
     * {@code full refresh}, or {@code whole:} and the reason.
     */
    public String way() {
        return way;
    }

    public List<String> warnings() {
        return warnings;
    }

    public long rowsRead() {
        return commit.rows().read();
    }

    /** Zero, like the counts below, for a table with a connector: it does not say. */
    public long rowsInserted() {
        return commit.rows().inserted();
    }

    public long rowsUpdated() {
        return commit.rows().updated();
    }

    /** Rows that were read and changed nothing, also because a newer version won. */
    public long rowsUnchanged() {
        return commit.rows().unchanged();
    }

    public long rowsDeleted() {
        return commit.rows().deleted();
    }

    /** The marks before the load, by {@code dataflow.set}. One that was NULL is left out. */
    public Map<String, Object> marksBefore() {
        return byName(commit.marksBefore());
    }

    /** The marks after the load, as in {@link #marksBefore}. */
    public Map<String, Object> marksAfter() {
        return byName(commit.marksAfter());
    }

    private Map<String, Object> byName(Map<Dataflow, Object> marks) {
        Map<String, Object> values = new LinkedHashMap<>();
        dataflows.forEach(flow -> values.compute(flow.toString(), (name, none) -> marks.get(flow)));
        return values;
    }

    @Override
    public String toString() {
        return table + ": " + commit.rows();
    }
}
