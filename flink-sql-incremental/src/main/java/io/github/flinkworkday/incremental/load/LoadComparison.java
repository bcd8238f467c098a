package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.PublicEvolving;

import java.util.Map;

/**
 * How a table differs from one full evaluation of its load. In a history, only current versions
 * count.
 */
@PublicEvolving
public final class LoadComparison {
    private final TableName table;
    private final Map<Difference.Kind, Long> counts;

    LoadComparison(TableName table, Map<Difference.Kind, Long> counts) {
        this.table = table;
        this.counts = Map.copyOf(counts);
    }

    /** As {@code schema.name}. */
    public String table() {
        return table.toString();
    }

    /** Rows that the table lacks. */
    public long missing() {
        return counts.getOrDefault(Difference.Kind.MISSING, 0L);
    }

    /** Rows that only the table has. */
    public long extra() {
        return counts.getOrDefault(Difference.Kind.EXTRA, 0L);
    }

    /**
     * Keys that both have, with other values. Without a key, such a row is one missing and one
     * extra.
     */
    public long different() {
        return counts.getOrDefault(Difference.Kind.DIFFERENT, 0L);
    }

    @Override
    public String toString() {
        return String.format(
                "%s: missing %s, extra %s, different %s", table, missing(), extra(), different());
    }
}
