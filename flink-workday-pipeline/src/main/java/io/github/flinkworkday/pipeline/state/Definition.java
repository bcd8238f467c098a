package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.pipeline.file.Setting;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    static final Pattern HASHED = Pattern.compile("(?s)\\[(.*)] with secret (.*)");

    public static Definition of(PipelineTable table, ReportTable report) {
        Setting filter = table.report().table().rowFilter();
        String hashing =
                report.hashFingerprint()
                        .map(secret -> hashing(table.options().hashedPaths(), secret))
                        .orElse(NONE);
        String partitioning =
                report.shape.partitionColumns().isEmpty()
                        ? NONE
                        : report.shape.axes.stream()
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

    /**
     * This stored definition in the terms of today's report, so that a change in Workday is not
     * taken for a change of the file.
     *
     * @param newAliases from a field's former name to its present one
     * @param gone the stored fields that the report no longer has, and the file no longer hashes
     */
    Definition following(Map<String, String> newAliases, Set<String> gone) {
        Map<Part, String> followed = new HashMap<>(parts);
        newAliases.forEach(
                (former, present) ->
                        followed.computeIfPresent(
                                Part.KEY, (part, key) -> withAlias(key, former, present)));
        Matcher hashed = HASHED.matcher(parts.getOrDefault(Part.HASHING, NONE));
        if (hashed.matches()) {
            Map<String, String> aliases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            aliases.putAll(newAliases);
            List<String> paths =
                    Stream.of(hashed.group(1).split(", "))
                            .map(path -> aliases.getOrDefault(path, path))
                            .filter(path -> gone.stream().noneMatch(path::equalsIgnoreCase))
                            .toList();
            followed.put(Part.HASHING, paths.isEmpty() ? NONE : hashing(paths, hashed.group(2)));
        }
        return new Definition(followed);
    }

    private static String withAlias(String key, String former, String present) {
        return key.replaceAll(
                "(?<=\\(|, )" + Pattern.quote(former) + "(?= [A-Z])",
                Matcher.quoteReplacement(present));
    }

    static String hashing(List<String> paths, String fingerprint) {
        return paths.stream()
                        .map(path -> path.toLowerCase(Locale.ROOT))
                        .sorted()
                        .distinct()
                        .toList()
                + " with secret "
                + fingerprint;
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
