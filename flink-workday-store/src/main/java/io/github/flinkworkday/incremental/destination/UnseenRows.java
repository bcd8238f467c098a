package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.function.LongSupplier;

/**
 * The totals of a table's rows that a commit is not shown, because it works on a copy of a part.
 * None of them has a staged key, or lies in the merge's complete scope.
 */
@Internal
public final class UnseenRows {
    /** For a commit that sees the whole table. */
    public static final UnseenRows NONE = new UnseenRows(0, () -> 0);

    private final long count;
    private final LongSupplier live;

    /**
     * @param live counts those that are neither deleted nor old versions; asked only if the guard
     *     needs it
     */
    public UnseenRows(long count, LongSupplier live) {
        this.count = count;
        this.live = live;
    }

    public boolean exist() {
        return count > 0;
    }

    public long live() {
        return exist() ? live.getAsLong() : 0;
    }
}
