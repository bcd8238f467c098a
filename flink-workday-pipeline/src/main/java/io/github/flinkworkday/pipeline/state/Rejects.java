package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.Listener;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.Row;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Shows people the rows that are set aside. The tables' bookmarks decide, and this is a copy of
 * what they say.
 */
@Internal
public final class Rejects {
    public static final String TABLE = "_workday_rejects";

    private static final int FORMAT_VERSION = 1;
    private static final String OWNER = "table_name";
    private static final RowType COLUMNS =
            (RowType)
                    LogicalTypeParser.parse(
                            "ROW<table_name STRING, row_key STRING, column_name STRING, reason STRING, `value` STRING, first_seen_at TIMESTAMP_LTZ(6)>",
                            Rejects.class.getClassLoader());

    private Rejects() {}

    /**
     * Makes these the listed rows of a table. A failure is a warning, and the next run mends it.
     */
    public static void show(PipelineTable table, List<Reject> rows, Listener listener) {
        try {
            list(table, rows);
        } catch (RuntimeException e) {
            listener.warning(
                    table.name(),
                    "%s is out of date. %s"
                            .formatted(
                                    table.tableName().sibling(TABLE),
                                    Failures.explain(e).getMessage()));
        }
    }

    /** Makes these the listed rows of a table, or fails. */
    public static void list(PipelineTable table, List<Reject> rows) {
        String name = table.tableName().name();
        try (Ledger ledger =
                table.destination()
                        .ledger(table.tableName().sibling(TABLE), COLUMNS, FORMAT_VERSION)) {
            ledger.replace(
                    List.of(Scope.among(List.of(OWNER), List.of(List.of(name)))),
                    rows.stream().map(row -> toRow(name, row)).toList());
        }
    }

    /** A sentence on a table's rows that are set aside, if it has any. */
    public static Optional<String> summary(PipelineTable table, List<Reject> rows) {
        return rows.stream()
                .findFirst()
                .map(
                        first ->
                                "%s set aside, and listed in %s. In the first, %s."
                                        .formatted(
                                                Wording.count(rows.size(), "row")
                                                        + (rows.size() == 1 ? " is" : " are"),
                                                table.tableName().sibling(TABLE),
                                                first.reason()));
    }

    private static Row toRow(String table, Reject reject) {
        List<Object> values =
                Arrays.asList(
                        table,
                        reject.key().isEmpty() ? null : reject.key(),
                        reject.column(),
                        reject.reason(),
                        reject.value(),
                        reject.since());
        Row row = Row.withNames();
        IntStream.range(0, values.size())
                .forEach(i -> row.setField(COLUMNS.getFieldNames().get(i), values.get(i)));
        return row;
    }
}
