package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Rejects;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tables in which the pipeline's features keep values of a table. A feature that keeps such
 * values is listed here, or in the destination's {@link Eraser}, which has the tracked changes.
 */
record Copies(PipelineTable table, TableState state) {
    private static final String REMOVED_TABLE = "workday.removed-table";

    /** Those that have the table's columns. */
    List<TableName> ofRows() {
        return Stream.ofNullable(state.properties().get(REMOVED_TABLE))
                .filter(name -> !name.isEmpty())
                .map(table.tableName()::sibling)
                .filter(name -> table.destination().state(name).is(Trait.EXISTS))
                .toList();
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
