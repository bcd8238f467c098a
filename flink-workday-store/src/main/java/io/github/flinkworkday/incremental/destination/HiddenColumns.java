package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The stored values that a table must no longer hold in clear. Columns that it lacks are passed
 * over.
 */
@Internal
public final class HiddenColumns {
    public final List<String> dropped;

    /** Groups that lose members, each with the type that is left. */
    public final Map<String, LogicalType> narrowed;

    /** Scalars that become the {@link #hash} of their {@link Person#plainText}. */
    public final List<String> hashed;

    public final UnaryOperator<String> hash;

    public HiddenColumns(
            List<String> dropped,
            Map<String, LogicalType> narrowed,
            List<String> hashed,
            UnaryOperator<String> hash) {
        this.dropped = List.copyOf(dropped);
        this.narrowed = Map.copyOf(narrowed);
        this.hashed = List.copyOf(hashed);
        this.hash = hash;
    }
}
