package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.format.KeyedHash;
import io.github.flinkworkday.pipeline.file.Setting;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * The parts of a table's definition that its rows and its mark depend on, each as the text that is
 * stored.
 */
@Internal
public record Definition(Map<Part, String> parts) {
    /** The names of the properties are a stored format. */
    @Internal
    public enum Part {
        REPORT("workday.report", "URL, parameters or prompts"),
        KEY("workday.key", "key or cursor"),
        FILTER("workday.row-filter", "row_filter"),
        HASHING("workday.hashing", "hash-columns or hash-secret"),
        PARTITIONS("workday.partitioning", "partitioning");

        final String property;
        private final String label;

        Part(String property, String label) {
            this.property = property;
            this.label = label;
        }
    }

    static final String NONE = "none";

    public static Definition of(PipelineTable table, ReportTable report) {
        Setting filter = table.report().table().rowFilter();
        String hashing =
                report.hashSecret == null
                        ? NONE
                        : new TreeSet<>(table.options().hashedPaths())
                                        .toString()
                                        .toLowerCase(Locale.ROOT)
                                + " with secret "
                                + KeyedHash.fingerprint(report.hashSecret.resolve());
        String partitioning =
                !report.rules.isPartitioned()
                        ? NONE
                        : report.rules.axes.stream()
                                .map(axis -> axis.column + " by " + axis.prompt)
                                .collect(joining(", "));
        return new Definition(
                Map.of(
                        Part.PARTITIONS,
                        partitioning,
                        Part.REPORT,
                        report.reportIdentity(),
                        Part.KEY,
                        report.keyIdentity(),
                        Part.FILTER,
                        filter == null ? NONE : filter.value(),
                        Part.HASHING,
                        hashing));
    }

    /** Says how the first of these parts that is known here differs in today's definition. */
    public Optional<String> changeTo(Definition today, Part... compared) {
        return Stream.of(compared)
                .filter(
                        part ->
                                parts.containsKey(part)
                                        && !parts.get(part).equals(today.parts.get(part)))
                .findFirst()
                .map(
                        part ->
                                "The %s changed since the table was loaded, from \"%s\" to \"%s\"."
                                        .formatted(
                                                part.label,
                                                parts.get(part),
                                                today.parts.get(part)));
    }
}
