package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** A report as a {@code CREATE TABLE} for Flink SQL. */
@Internal
public final class CreateTable {
    private CreateTable() {}

    public static String of(Description report) {
        List<String> lines = new ArrayList<>();
        report.columns()
                .getFields()
                .forEach(
                        field ->
                                lines.add(
                                        Escapes.identifier(field.getName())
                                                + " "
                                                + type(field.getType())));
        report.partitionColumns()
                .forEach(column -> lines.add(Escapes.identifier(column) + " DATE"));
        if (!report.key().isEmpty()) {
            lines.add(
                    Stream.concat(report.key().stream(), report.partitionColumns().stream())
                            .map(Escapes::identifier)
                            .collect(joining(", ", "PRIMARY KEY (", ") NOT ENFORCED")));
        }
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", "workday");
        options.put("url", report.url());
        options.putAll(report.access());
        Description.Increments increments = report.increments();
        if (increments != null) {
            options.put("cursor.column", increments.cursor());
            options.put("cursor.start-prompt", increments.startPrompt());
            options.put("cursor.start", increments.start());
            options.put("cursor.end-prompt", increments.endPrompt());
        }
        options.putAll(report.options());
        options.values().removeIf(Objects::isNull);
        return """
        %sCREATE TABLE %s (
          %s
        ) WITH (
          %s
        );
        """
                .formatted(
                        Escapes.comments("-- ", report.notes()),
                        Escapes.identifier(ReportNames.of(report.url())),
                        String.join(",\n  ", lines),
                        options.entrySet().stream()
                                .map(
                                        option ->
                                                Escapes.sqlText(option.getKey())
                                                        + " = "
                                                        + Escapes.sqlText(option.getValue()))
                                .collect(joining(",\n  ")));
    }

    private static String type(LogicalType type) {
        if (type instanceof ArrayType list) {
            return "ARRAY<" + type(list.getElementType()) + ">";
        }
        return type instanceof RowType row
                ? row.getFields().stream()
                        .map(
                                field ->
                                        Escapes.identifier(field.getName())
                                                + " "
                                                + type(field.getType()))
                        .collect(joining(", ", "ROW<", ">"))
                : type.asSummaryString();
    }
}
