package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.describe.Escapes.yaml;
import static java.util.stream.Collectors.joining;

/** Reports as a pipeline file to start from, or as entries for one that exists. */
@Internal
public final class StarterFile {
    private StarterFile() {}

    public static String of(List<Description> reports) {
        return """
        connections:
          workday:
        %sresources:
          pipelines:
            workday:
              ingestion_definition:
                connection_name: workday
                objects:
        %s"""
                .formatted(
                        lines(reports.get(0).access()).indent(4),
                        entries(reports, ReportNames.DEFAULT_SCHEMA, Set.of()).indent(10));
    }

    /**
     * @param schema null to leave it to the pipeline
     * @param taken the names of the tables that the file has, in lower case
     */
    public static String entries(
            List<Description> reports, @Nullable String schema, Set<String> taken) {
        Set<String> names = new HashSet<>(taken);
        StringBuilder text = new StringBuilder();
        for (Description report : reports) {
            String wanted = report.name().toLowerCase(Locale.ROOT);
            String table = wanted;
            for (int number = 2; !names.add(table); number++) {
                table = wanted + "_" + number;
            }
            String entry =
                    "source_url: %s\n%sdestination_table: %s\n"
                            .formatted(
                                    yaml(report.url()),
                                    schema == null
                                            ? ""
                                            : "destination_schema: " + yaml(schema) + "\n",
                                    yaml(table));
            text.append(Escapes.comments("# ", notes(report)))
                    .append("- report:\n")
                    .append((entry + settings(report)).indent(4));
        }
        return text.toString();
    }

    private static List<String> notes(Description report) {
        List<String> notes = new ArrayList<>(report.notes());
        if (report.shape().partitionColumn() != null) {
            notes.add(
                    "Old months follow corrections. If a field always shows today's value, set deletes.sweep-range to none.");
        }
        if (!report.shape().undecided().isEmpty()) {
            notes.add(
                    "Undecided: %s. The URL's value would never advance, so run asks whether it is meant, or a partition."
                            .formatted(String.join(", ", report.shape().undecided())));
        }
        return notes;
    }

    private static String settings(Description report) {
        Proposal shape = report.shape();
        Map<String, String> prompts = new LinkedHashMap<>(shape.prompts());
        Map<String, String> options = new LinkedHashMap<>(shape.options());
        String table = list("primary_keys", report.key());
        Proposal.Increments increments = shape.increments();
        if (increments != null) {
            table += list("sequence_by", Stream.ofNullable(increments.cursor()).toList());
            prompts.put(increments.startPrompt(), "{ " + increments.start() + " }");
            if (increments.end() != null) {
                prompts.put(increments.end().prompt(), "{ " + increments.end().expression() + " }");
            }
            if (setsOtherPrompts(report)) {
                options.put("cursor.start-prompt", increments.startPrompt());
                Optional.ofNullable(increments.end())
                        .ifPresent(end -> options.put("cursor.end-prompt", end.prompt()));
            }
        }
        if (shape.partitionColumn() != null) {
            options.put("partition." + shape.partitionColumn() + ".reread", "2");
            options.put("deletes.sweep-range", "all");
        }
        options.putAll(report.options());
        table += section("workday_report_parameters", section("parameters", lines(prompts)));
        return section("table_configuration", table) + section("options", lines(options));
    }

    /** A pipeline would take such a prompt for a bound of the cursor, if it is a date. */
    private static boolean setsOtherPrompts(Description report) {
        return report.url().matches("(?is).*(\\{|%7B).*")
                || report.options().keySet().stream().anyMatch(key -> key.startsWith("prompt."));
    }

    private static String section(String name, String body) {
        return body.isEmpty() ? "" : name + ":\n" + body.indent(2);
    }

    private static String list(String name, List<String> values) {
        return values.isEmpty()
                ? ""
                : values.stream().map(Escapes::yaml).collect(joining(", ", name + ": [", "]\n"));
    }

    private static String lines(Map<String, String> values) {
        return values.entrySet().stream()
                .map(value -> yaml(value.getKey()) + ": " + yaml(value.getValue()) + "\n")
                .collect(joining());
    }
}
