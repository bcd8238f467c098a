package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.pipeline.Listener;
import io.github.flinkworkday.pipeline.columns.ColumnNames;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/** Tells of columns that come or go, once for each column. */
final class ColumnNotices {
    private final PipelineTable table;
    private final Listener listener;
    private final Set<String> toldOf = new HashSet<>();
    private boolean toldOfIds;

    ColumnNotices(PipelineTable table, Listener listener) {
        this.table = table;
        this.listener = listener;
    }

    void afterCommit(CommitResult result, ColumnNames names, PreparedUpdate update) {
        tell("Renamed: %s.", names.renames());
        tell(
                "These fields can't have their own names in the table: %s. To choose a name, set column.<field>.name under options.",
                names.fitted());
        if (!result.addedColumns().isEmpty()) {
            String earlierRows =
                    table.shape() == Shape.Kind.SNAPSHOT
                            ? ""
                            : " Rows loaded earlier get their values from the sweep that is now due.";
            listener.notice(
                    table.name(),
                    "New in the table: "
                            + String.join(", ", result.addedColumns())
                            + "."
                            + earlierRows);
        }
        for (String column : result.absentColumns()) {
            if (update.stored().table().loadedColumns().containsKey(column) && toldOf.add(column)) {
                String why =
                        update.columns().isWanted(names.fieldOf(column))
                                ? "no longer in the report"
                                : "now left out";
                String wayOut =
                        table.report().table().history() ? "" : "; --full-refresh drops them";
                listener.warning(
                        table.name(),
                        "The column %s is %s. The table keeps the values that it has%s."
                                .formatted(column, why, wayOut));
            }
        }
        if (!toldOfIds
                && !update.stored()
                        .properties()
                        .unlistedColumns()
                        .containsAll(update.columns().unlisted())) {
            toldOfIds = true;
            update.columns().lostIds().ifPresent(notice -> listener.notice(table.name(), notice));
        }
    }

    private void tell(String sentence, Map<String, String> names) {
        if (!names.isEmpty()) {
            listener.notice(
                    table.name(),
                    sentence.formatted(
                            names.entrySet().stream()
                                    .map(name -> name.getKey() + " is now " + name.getValue())
                                    .collect(joining(", "))));
        }
    }
}
