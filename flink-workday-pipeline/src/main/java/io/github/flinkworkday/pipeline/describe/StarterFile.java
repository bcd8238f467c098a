package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import static io.github.flinkworkday.pipeline.describe.Escapes.yaml;
import static java.util.stream.Collectors.joining;

/** Reports as a pipeline file to start from, or as entries for one that exists. */
@Internal
public final class StarterFile {
    private static final Description.Increments SKETCH =
            new Description.Increments(
                    "DATE_COLUMN", "START_PROMPT", "END_PROMPT", LocalDate.of(2025, 1, 1));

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
            String wanted = ReportNames.of(report.url()).toLowerCase(Locale.ROOT);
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
            text.append(Escapes.comments("# ", report.notes()))
                    .append("- report:\n")
                    .append((entry + settings(report)).indent(4));
        }
        return text.toString();
    }

    private static String settings(Description report) {
        Map<String, String> own = new LinkedHashMap<>(report.options());
        if (report.scale() != null) {
            own.putIfAbsent("columns.decimal", "DECIMAL(38, " + report.scale() + ")");
        }
        String options = own.isEmpty() ? "" : "options:\n" + lines(own).indent(2);
        String header = "table_configuration:\n";
        String key =
                report.key().isEmpty()
                        ? ""
                        : report.key().stream()
                                .map(Escapes::yaml)
                                .collect(joining(", ", header + "  primary_keys: [", "]\n"));
        if (report.increments() != null) {
            return (key.isEmpty() ? header : key) + incremental(report.increments()) + options;
        }
        String sketch =
                (key.isEmpty() ? header + "  primary_keys: [KEY_COLUMN]\n" : "")
                        + incremental(SKETCH);
        return key
                + (report.partitionColumns().isEmpty()
                        ? "# To read only what is new, fill in these lines:\n"
                                + sketch.replaceAll("(?m)^", "# ")
                        : "")
                + options;
    }

    private static String incremental(Description.Increments how) {
        Map<String, String> prompts =
                new LinkedHashMap<>(Map.of(how.startPrompt(), "{ " + how.start() + " }"));
        if (how.endPrompt() != null) {
            prompts.put(how.endPrompt(), "{ current_date() }");
        }
        return "%s  workday_report_parameters:\n    parameters:\n%s"
                .formatted(
                        how.cursor() == null ? "" : "  sequence_by: [" + yaml(how.cursor()) + "]\n",
                        lines(prompts).indent(6));
    }

    private static String lines(Map<String, String> values) {
        return values.entrySet().stream()
                .map(value -> yaml(value.getKey()) + ": " + yaml(value.getValue()) + "\n")
                .collect(joining());
    }
}
