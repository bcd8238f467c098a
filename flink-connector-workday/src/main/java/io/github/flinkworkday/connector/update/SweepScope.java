package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.util.List;

/**
 * The stored rows that a complete sweep or snapshot speaks for, and what becomes of absent ones.
 */
@Internal
public final class SweepScope implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The number of its first update. A key that none has shown since is absent. */
    public final long firstUpdate;

    public final List<Range> covered;
    public final boolean coversUndated;

    /** In a table with partitions, those that were read. The rows of any other stay as they are. */
    public final List<List<String>> partitions;

    public final Purges purges;

    public SweepScope(
            long firstUpdate,
            List<Range> covered,
            boolean coversUndated,
            List<List<String>> partitions,
            Purges purges) {
        this.firstUpdate = firstUpdate;
        this.covered = covered;
        this.coversUndated = coversUndated;
        this.partitions = partitions;
        this.purges = purges;
    }

    static SweepScope of(Update update, Shape shape, Purges purges) {
        UpdatePlan plan = update.plan;
        return new SweepScope(
                update.number,
                List.of(shape.covered(plan)),
                plan.coversUndated(),
                shape.partitionColumns().isEmpty() ? List.of() : plan.partitions,
                purges);
    }

    /** Whether a row with this cursor value would have been shown. */
    public boolean covers(long cursor) {
        return cursor == Range.NO_VALUE
                ? coversUndated
                : covered.stream().anyMatch(range -> range.contains(cursor));
    }

    /** A {@link PurgeRule} in cursor values, with the report's oldest row as the sweep saw it. */
    @Internal
    public static final class Purges implements Serializable {
        private static final long serialVersionUID = 1L;

        /** Every absent row is removed. */
        public static final Purges NONE =
                new Purges(
                        PurgeRule.Fate.REMOVE,
                        Long.MIN_VALUE,
                        /* promised= */ false,
                        Long.MIN_VALUE);

        public final PurgeRule.Fate answer;
        public final long firstRemovable;
        public final boolean promised;
        public final long oldestRemaining;

        public Purges(
                PurgeRule.Fate answer,
                long firstRemovable,
                boolean promised,
                long oldestRemaining) {
            this.answer = answer;
            this.firstRemovable = firstRemovable;
            this.promised = promised;
            this.oldestRemaining = oldestRemaining;
        }

        public PurgeRule.Fate of(long cursor) {
            PurgeRule rule = new PurgeRule(answer, firstRemovable, promised);
            return cursor == Range.NO_VALUE ? rule.ofUndated() : rule.of(cursor, oldestRemaining);
        }
    }
}
