package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * The people whom a table must never load again. This is a stored format: for each column a
 * property with a version, the fingerprint of {@code hash-secret}, and the hashes, with spaces
 * between.
 */
@Internal
public record Erasures(PipelineTable table, Map<String, String> properties) {
    private static final String VERSION = "1";
    private static final int HEAD = 2;

    /** The hashes by stored column. It refuses a secret under which they would match no one. */
    public Map<String, Set<String>> byColumn() {
        Map<String, Set<String>> hashes = new TreeMap<>();
        properties.forEach(
                (name, stored) -> {
                    if (name.startsWith(Eraser.ERASED)) {
                        hashes.put(name.substring(Eraser.ERASED.length()), decode(stored));
                    }
                });
        return hashes;
    }

    /** The stored form of some values. */
    public String encode(List<String> values) {
        return encodeHashes(
                values.stream().map(table.options().specification()::remembered).toList());
    }

    /**
     * These erasures, and those of a column in their stored form. Any under another secret are
     * passed over, unless all are.
     */
    public Erasures plus(String column, List<String> stored) {
        List<String> own =
                stored.stream().filter(hashes -> hashes.startsWith(head() + " ")).toList();
        Set<String> all = new HashSet<>(byColumn().getOrDefault(column, Set.of()));
        (own.isEmpty() ? stored : own).forEach(hashes -> all.addAll(decode(hashes)));
        Map<String, String> edited = new HashMap<>(properties);
        if (!all.isEmpty()) {
            edited.put(Eraser.ERASED + column, encodeHashes(all));
        }
        return new Erasures(table, edited);
    }

    private String encodeHashes(Collection<String> hashes) {
        return Stream.concat(Stream.of(head()), hashes.stream().sorted()).collect(joining(" "));
    }

    private String head() {
        return VERSION + " " + table.options().specification().hashFingerprint().orElse("");
    }

    private Set<String> decode(String stored) {
        List<String> parts = List.of(stored.split(" "));
        if (!parts.get(0).equals(VERSION)) {
            throw ExplainedException.needsAPerson(
                    "People were erased from this table by a newer flink-workday (format %s). Upgrade this one."
                            .formatted(parts.get(0)));
        } else if (table.options()
                .specification()
                .hashFingerprint()
                .filter(parts.get(1)::equals)
                .isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "People were erased from this table, or from another of its schema, under a hash-secret that the file no longer gives it, so they would be loaded again. Nothing was changed. Put that hash-secret back.");
        }
        return Set.copyOf(parts.subList(HEAD, parts.size()));
    }
}
