package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Makes checked tables without the planner. */
public final class Tables {
    public static final String URL =
            "https://tenant.example/ccx/service/customreport2/acme/isu/Journal";

    private Tables() {}

    public static RowType columns(String declaration) {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + declaration + ">", Tables.class.getClassLoader());
    }

    /**
     * An incremental table keyed by ID, with more options as keys and values in turn. Null removes
     * one.
     */
    public static ReportTable journal(String... options) {
        return ReportTable.standalone(
                options(options),
                columns(
                        Journal.COLUMNS
                                + ", Changed TIMESTAMP_LTZ(3), Memo STRING, Tags ARRAY<STRING>"),
                List.of("ID"));
    }

    public static Map<String, String> options(String... more) {
        Map<String, String> options =
                new HashMap<>(
                        Map.of(
                                "url",
                                URL,
                                "cursor.column",
                                "Posted",
                                "cursor.start-prompt",
                                "From",
                                "cursor.end-prompt",
                                "To",
                                "cursor.start",
                                "coalesce(current_offset(), date('2026-03-01'))"));
        for (int i = 0; i < more.length; i += 2) {
            options.put(more[i], more[i + 1]);
        }
        options.values().removeIf(Objects::isNull);
        return options;
    }
}
