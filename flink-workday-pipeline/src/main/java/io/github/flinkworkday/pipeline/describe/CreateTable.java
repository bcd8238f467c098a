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
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** A report as a {@code CREATE TABLE} for Flink SQL. */
@Internal
public final class CreateTable {
    private CreateTable() {}

    public static String of(Description report) {
        List<String> lines = new ArrayList<>();
        report.columns().getFields().forEach(field -> lines.add(column(field)));
        Proposal shape = report.shape();
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", "workday");
        options.put("url", report.url());
        options.putAll(report.access());
        options.putAll(optionsOf(shape));
        List<String> partitions = new ArrayList<>();
        if (shape.partitionColumn() != null) {
            partitions.add(shape.partitionColumn());
            lines.add(Escapes.identifier(shape.partitionColumn()) + " DATE");
        }
        List<String> notes = new ArrayList<>(report.notes());
        // Flink refuses a partition without values, so a pasted value can't stand still unnoticed.
        for (String prompt : shape.undecided()) {
            String column = "asked_" + ReportNames.snakeCase(prompt);
            partitions.add(column);
            lines.add(Escapes.identifier(column) + " STRING");
            options.put("partition." + column + ".prompt", prompt);
            notes.add(
                    "Undecided: %s. The URL's value would never advance, so list those to ask for in 'partition.%s.values'."
                            .formatted(prompt, column));
        }
        options.putAll(report.options());
        if (!report.key().isEmpty()) {
            lines.add(
                    Stream.concat(report.key().stream(), partitions.stream())
                            .map(Escapes::identifier)
                            .collect(joining(", ", "PRIMARY KEY (", ") NOT ENFORCED")));
        }
        return """
        %sCREATE TABLE %s (
          %s
        ) WITH (
          %s
        );
        """
                .formatted(
                        Escapes.comments("-- ", notes),
                        Escapes.identifier(report.name()),
                        String.join(",\n  ", lines),
                        options.entrySet().stream()
                                .map(CreateTable::option)
                                .collect(joining(",\n  ")));
    }

    private static Map<String, String> optionsOf(Proposal shape) {
        Map<String, String> options = new LinkedHashMap<>();
        Proposal.Increments increments = shape.increments();
        if (increments != null) {
            if (increments.cursor() != null) {
                options.put("cursor.column", increments.cursor());
            }
            options.put("cursor.start-prompt", increments.startPrompt());
            options.put("cursor.start", increments.start());
            if (increments.end() != null) {
                options.put("cursor.end-prompt", increments.end().prompt());
                options.put("cursor.end", increments.end().expression());
            }
        }
        shape.prompts().forEach((prompt, value) -> options.put("prompt." + prompt, value));
        options.putAll(shape.options());
        return options;
    }

    private static String option(Map.Entry<String, String> option) {
        return Escapes.sqlText(option.getKey()) + " = " + Escapes.sqlText(option.getValue());
    }

    private static String column(RowType.RowField field) {
        return Escapes.identifier(field.getName()) + " " + type(field.getType());
    }

    private static String type(LogicalType type) {
        if (type instanceof ArrayType list) {
            return "ARRAY<" + type(list.getElementType()) + ">";
        }
        return type instanceof RowType row
                ? row.getFields().stream()
                        .map(CreateTable::column)
                        .collect(joining(", ", "ROW<", ">"))
                : type.asSummaryString();
    }
}
