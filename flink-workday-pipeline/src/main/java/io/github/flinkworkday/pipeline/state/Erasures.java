package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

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

    /** The properties, once these values are remembered too. */
    public Map<String, String> with(Map<String, List<String>> valuesByColumn) {
        Map<String, String> edited = new HashMap<>(properties);
        Map<String, Set<String>> before = byColumn();
        Specification source = table.options().specification();
        String head = VERSION + " " + source.hashFingerprint().orElseThrow();
        for (Map.Entry<String, List<String>> column : valuesByColumn.entrySet()) {
            Set<String> all = new TreeSet<>(before.getOrDefault(column.getKey(), Set.of()));
            column.getValue().stream().map(source::remembered).forEach(all::add);
            if (!all.isEmpty()) {
                edited.put(Eraser.ERASED + column.getKey(), head + " " + String.join(" ", all));
            }
        }
        return edited;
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
                    "People were erased from this table under a hash-secret that the file no longer gives it, so they would be loaded again. Nothing was changed. Put that hash-secret back.");
        }
        return Set.copyOf(parts.subList(HEAD, parts.size()));
    }
}
