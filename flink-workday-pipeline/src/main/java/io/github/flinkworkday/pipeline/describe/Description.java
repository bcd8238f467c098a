package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * A report as a table. Without {@code increments} it is a snapshot.
 *
 * @param options connector options that reach the report, without any literal secret
 * @param notes what was guessed, and what the reader should look at
 */
@Internal
public record Description(
        String url,
        RowType columns,
        List<String> key,
        @Nullable Increments increments,
        Map<String, String> options,
        List<String> notes) {

    /** The lookback that a new table starts with. */
    static final String LOOKBACK = "7 d";

    /** What would steer a terminal, end a line, or reverse the text around it. */
    private static final Pattern INVISIBLE =
            Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

    /** How the report is read incrementally. */
    record Increments(
            String cursor, String startPrompt, @Nullable String endPrompt, LocalDate firstDay) {
        String start() {
            return "coalesce(current_offset(), date(\"" + firstDay + "\"))";
        }
    }

    /** A {@code CREATE TABLE} for Flink SQL. */
    public String asSql() {
        List<String> lines = new ArrayList<>();
        columns.getFields()
                .forEach(
                        field ->
                                lines.add(
                                        identifier(field.getName())
                                                + " "
                                                + field.getType().asSummaryString()));
        if (!key.isEmpty()) {
            lines.add(
                    key.stream()
                            .map(Description::identifier)
                            .collect(joining(", ", "PRIMARY KEY (", ") NOT ENFORCED")));
        }
        Map<String, String> all = new LinkedHashMap<>();
        all.put("connector", "workday");
        all.put("url", url);
        all.putAll(options);
        if (increments != null) {
            all.put("cursor.column", increments.cursor());
            all.put("cursor.start-prompt", increments.startPrompt());
            all.put("cursor.start", increments.start());
            if (increments.endPrompt() != null) {
                all.put("cursor.end-prompt", increments.endPrompt());
            }
            all.putIfAbsent("cursor.lookback", LOOKBACK);
        }
        return comments("-- ")
                + "CREATE TABLE "
                + identifier(ReportNames.of(url))
                + " (\n  "
                + String.join(",\n  ", lines)
                + "\n) WITH (\n  "
                + all.entrySet().stream()
                        .map(
                                option ->
                                        literal(option.getKey())
                                                + " = "
                                                + literal(option.getValue()))
                        .collect(joining(",\n  "))
                + "\n);\n";
    }

    /** A pipeline file to start from. */
    public String asPipeline() {
        StringBuilder yaml = new StringBuilder(comments("# ")).append("connections:\n  workday:\n");
        options.forEach(
                (option, value) ->
                        yaml.append("    ")
                                .append(scalar(option))
                                .append(": ")
                                .append(scalar(value))
                                .append('\n'));
        yaml.append(
                """
                resources:
                  pipelines:
                    workday:
                      ingestion_definition:
                        connection_name: workday
                        objects:
                          - report:
                              source_url: %s
                              destination_schema: %s
                              destination_table: %s
                """
                        .formatted(
                                scalar(url),
                                ReportNames.DEFAULT_SCHEMA,
                                scalar(ReportNames.of(url).toLowerCase(Locale.ROOT))));
        String keyed =
                "table_configuration:\n  primary_keys: ["
                        + (key.isEmpty()
                                ? "KEY_COLUMN"
                                : key.stream().map(Description::scalar).collect(joining(", ")))
                        + "]\n";
        if (increments != null) {
            return yaml + (keyed + incremental(increments)).indent(14);
        }
        String sketch =
                incremental(
                        new Increments(
                                "DATE_COLUMN",
                                "START_PROMPT",
                                "END_PROMPT",
                                LocalDate.of(2025, 1, 1)));
        return yaml
                + ((key.isEmpty() ? "" : keyed)
                                + "# To read only what is new, fill in these lines:\n"
                                + ((key.isEmpty() ? keyed : "") + sketch).replaceAll("(?m)^", "# "))
                        .indent(14);
    }

    private String incremental(Increments how) {
        return "  sequence_by: ["
                + scalar(how.cursor())
                + "]\n  workday_report_parameters:\n    parameters:\n"
                + "      "
                + scalar(how.startPrompt())
                + ": "
                + scalar("{ " + how.start() + " }")
                + "\n"
                + (how.endPrompt() == null
                        ? ""
                        : "      " + scalar(how.endPrompt()) + ": '{ current_date() }'\n")
                + "options:\n  cursor.lookback: "
                + scalar(options.getOrDefault("cursor.lookback", LOOKBACK))
                + "\n";
    }

    private String comments(String marker) {
        return notes.stream()
                .map(note -> marker + escape(note, "\\u%04x") + "\n")
                .collect(joining());
    }

    private static String identifier(String name) {
        return INVISIBLE.matcher(name).find() ? withUnicodeEscapes(name, "\"") : quoted(name, "`");
    }

    private static String literal(String text) {
        return INVISIBLE.matcher(text).find() ? withUnicodeEscapes(text, "'") : quoted(text, "'");
    }

    private static String withUnicodeEscapes(String text, String quote) {
        return "U&" + quoted(escape(text.replace("\\", "\\\\"), "\\%04x"), quote);
    }

    private static String quoted(String text, String quote) {
        return quote + text.replace(quote, quote + quote) + quote;
    }

    private static String escape(String text, String format) {
        return INVISIBLE
                .matcher(text)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        format.formatted((int) found.group().charAt(0))));
    }

    private static String scalar(String text) {
        if (text.matches("(?i)(?!null$)\\w([\\w. -]*\\w)?")) {
            return text;
        }
        return INVISIBLE.matcher(text).find()
                ? '"' + escape(text.replace("\\", "\\\\").replace("\"", "\\\""), "\\u%04x") + '"'
                : quoted(text, "'");
    }
}
