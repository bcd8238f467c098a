package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Rejects;
import io.github.flinkworkday.pipeline.state.StoredState;

import java.util.ArrayList;
import java.util.List;

/**
 * The tables in which the pipeline's features keep values of a table. A feature that keeps such
 * values is listed here, or in the destination's {@link Eraser}, which has the tracked changes.
 */
record Copies(PipelineTable table, TableState state) {

    /**
     * Those that have the table's columns. In a lake, a run that was killed may have stored removed
     * rows under the usual name, without the table remembering it.
     */
    List<TableName> ofRows() {
        String remembered =
                StoredState.of(table.name(), state).properties().sweeps().removedTable();
        TableName name =
                table.tableName()
                        .sibling(
                                remembered.isEmpty()
                                        ? table.tableName().name() + "_removed"
                                        : remembered);
        boolean mayExist =
                !remembered.isEmpty() || table.destination().takesColumnName(name.name());
        return mayExist && isArchive(name) ? List.of(name) : List.of();
    }

    /** A person's own table may have that name. */
    private boolean isArchive(TableName name) {
        String owner = table.destination().state(name).properties().get(Archive.OWNER);
        return table.tableName().name().equalsIgnoreCase(owner);
    }

    /** Empties the list that shows the rejects of the table's bookmark. */
    void unlistRejects() {
        Rejects.list(table, List.of());
    }

    /** The table itself, and every other whose files may hold its values. */
    List<TableName> all() {
        List<TableName> all = new ArrayList<>(List.of(table.tableName()));
        all.addAll(ofRows());
        all.add(table.tableName().sibling(Rejects.TABLE));
        return all;
    }
}
