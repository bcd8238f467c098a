package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.incremental.destination.Difference;

import org.apache.flink.annotation.Internal;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/** Sums up how a table differs from its report, by kind and by column. */
@Internal
public final class Tallies {
    private final Map<String, Long> kinds = new LinkedHashMap<>();
    private final Map<String, Long> columns = new LinkedHashMap<>();

    public static String kindOf(Difference difference) {
        return difference.kind().name().toLowerCase(Locale.ROOT);
    }

    public void add(Difference difference) {
        add(kindOf(difference));
        difference.columns().forEach(column -> columns.merge(column, 1L, Long::sum));
    }

    public void add(String kind) {
        kinds.merge(kind, 1L, Long::sum);
    }

    public boolean isEmpty() {
        return kinds.isEmpty();
    }

    public Set<String> kinds() {
        return kinds.keySet();
    }

    @Override
    public String toString() {
        String byKind =
                kinds.entrySet().stream()
                        .map(kind -> kind.getValue() + " " + kind.getKey())
                        .collect(joining(", "));
        String byColumn =
                columns.entrySet().stream()
                        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                        .map(column -> column.getKey() + " in " + column.getValue())
                        .collect(joining(", "));
        return columns.isEmpty() ? byKind : byKind + " (" + byColumn + ")";
    }
}
