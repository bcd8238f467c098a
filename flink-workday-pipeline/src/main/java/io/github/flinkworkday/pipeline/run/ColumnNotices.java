package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.pipeline.host.Listener;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells of columns that come, go or lose their values, once for each column. */
final class ColumnNotices {
    private final PipelineTable table;
    private final Listener listener;
    private final Set<String> toldOf = new HashSet<>();
    private boolean toldOfIds;

    ColumnNotices(PipelineTable table, Listener listener) {
        this.table = table;
        this.listener = listener;
    }

    void beforeCommit(ReportReader.Batch batch, Merge merge) {
        Set<String> shown = batch.status().fields.children().keySet();
        List<String> absent =
                batch.columns().report().layout.type.getFieldNames().stream()
                        .filter(
                                name ->
                                        !shown.isEmpty()
                                                && !shown.contains(name)
                                                && !toldOf.contains(name))
                        .toList();
        for (String column :
                absent.isEmpty() ? absent : batch.rows().filledInTable(absent, merge)) {
            toldOf.add(column);
            listener.warning(
                    table.name(),
                    "No row of this update has the column %s, so NULL replaces stored values. The field is empty now, or hidden from this user."
                            .formatted(column));
        }
    }

    void afterCommit(CommitResult result, Prepared update) {
        if (!result.addedColumns().isEmpty()) {
            listener.notice(
                    table.name(),
                    "New in the table: %s.%s"
                            .formatted(
                                    String.join(", ", result.addedColumns()),
                                    table.isIncremental()
                                            ? " Rows loaded earlier have NULL there until a sweep or a backfill reads them again."
                                            : ""));
        }
        for (String column : result.absentColumns()) {
            if (update.stored().table().loadedColumns().containsKey(column) && toldOf.add(column)) {
                listener.warning(
                        table.name(),
                        "The column %s is %s. The table keeps the values that it has%s."
                                .formatted(
                                        column,
                                        update.columns().isWanted(column)
                                                ? "no longer in the report"
                                                : "now left out",
                                        table.report().table().history()
                                                ? ""
                                                : "; --full-refresh drops them"));
            }
        }
        if (!toldOfIds
                && !update.stored()
                        .remembered()
                        .unlistedColumns()
                        .containsAll(update.columns().unlisted())) {
            toldOfIds = true;
            update.columns().lostIds().ifPresent(notice -> listener.notice(table.name(), notice));
        }
    }
}
