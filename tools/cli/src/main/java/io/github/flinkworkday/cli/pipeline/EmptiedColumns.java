package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Tables;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static java.util.stream.Collectors.joining;

/** Finds the columns that no row of a batch has, and whose stored values it will overwrite. */
final class EmptiedColumns {
    private EmptiedColumns() {}

    /** Unless the batch {@code replacesAll} rows, only those with one of its keys count. */
    static List<String> of(
            Session session,
            StoredTable table,
            ReportTable report,
            ReportReader.Batch batch,
            boolean replacesAll) {
        Set<String> shown = batch.status().fields.children().keySet();
        List<String> absent =
                report.layout.type.getFieldNames().stream()
                        .filter(name -> !shown.contains(name))
                        .filter(name -> table.column(name).isPresent())
                        .toList();
        if (shown.isEmpty() || absent.isEmpty()) {
            return List.of();
        }
        String rows = session.sql(table.name()) + " t";
        if (!replacesAll) {
            rows +=
                    " JOIN "
                            + session.sql(batch.scratch().name())
                            + report.layout.key.stream()
                                    .map(name -> "t." + quote(name) + " = s." + quote(name))
                                    .collect(joining(" AND ", " s ON ", ""));
        }
        if (table.keepsHistory() || table.marksDeletes()) {
            String end = table.keepsHistory() ? Tables.END_AT : Tables.DELETED_AT;
            rows += " WHERE t." + quote(end) + " IS NULL";
        }
        String counts =
                absent.stream().map(name -> "count(t." + quote(name) + ")").collect(joining(", "));
        return session.query(
                        "SELECT " + counts + " FROM " + rows,
                        row -> {
                            List<String> emptied = new ArrayList<>();
                            for (int i = 0; i < absent.size(); i++) {
                                if (row.getLong(i + 1) > 0) {
                                    emptied.add(absent.get(i));
                                }
                            }
                            return emptied;
                        })
                .get(0);
    }
}
