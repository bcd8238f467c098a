package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.PartitionCells;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.update.PurgeRule;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepScope;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts what a sweep would delete, in all and in each partition. A changed Workday permission
 * looks just like a mass delete.
 */
final class DeleteGuard {
    /** A sweep of a few days is judged against so many rows, or the whole of a smaller table. */
    static final int LEAST_ROWS = 10_000;

    private static final int ALWAYS_ALLOWED = 10;

    private final SweepScope sweep;
    private final Shape shape;
    private final PartitionCells cells;
    private final Tally all = new Tally(List.of());
    private final Map<String, Tally> partitions = new LinkedHashMap<>();
    private long maybePurged;

    DeleteGuard(SweepScope sweep, Shape shape, RowLayout layout) {
        this.sweep = sweep;
        this.shape = shape;
        this.cells = new PartitionCells(layout);
        sweep.partitions.forEach(
                partition -> partitions.put(cells.of(partition), new Tally(partition)));
    }

    static boolean exceeds(long lost, long outOf, double maxShare) {
        return lost > ALWAYS_ALLOWED && lost > maxShare * outOf;
    }

    /**
     * Whether the sweep would have shown the key, and did not, and Workday has not just purged it.
     */
    boolean isGone(KeyState key) {
        return key.isMissingFrom(sweep)
                && fateOf(key) == PurgeRule.Fate.REMOVE
                && (shape.partitionColumns().isEmpty() || partitionOf(key) != null);
    }

    void count(KeyState key) {
        if (!key.existedBefore(sweep.firstUpdate)) {
            return;
        }

        if (key.isMissingFrom(sweep) && fateOf(key) != PurgeRule.Fate.REMOVE) {
            maybePurged += fateOf(key) == PurgeRule.Fate.ASK ? 1 : 0;
            return;
        }
        if (shape.partitionColumns().isEmpty()) {
            all.count(key);
            return;
        }
        Tally partition = partitionOf(key);
        if (partition != null) {
            partition.count(key);
            all.count(key);
        }
    }

    /** Stops for absent rows of which only a person can say whether they are gone. */
    void askAboutPurges(String table) {
        if (maybePurged > 0) {
            throw Errors.of(
                    WorkdayException.Kind.DELETES,
                    "The report no longer shows %d of the rows of %s, and %s, so nothing was deleted. Workday may have purged them by age, they may be really gone, or the integration user may have lost a permission. Set 'deletes.purged' to 'keep' or 'remove', and restore the job from its last checkpoint.",
                    maybePurged,
                    table,
                    sweep.purges.promised
                            ? "this table can't tell which of its rows are an archive"
                            : "shows no older row");
        }
    }

    long missing() {
        return all.missing;
    }

    /**
     * @param stored the table's rows before the sweep, counted up to {@link #LEAST_ROWS}
     */
    void check(String table, double maxShare, long stored) {
        if (maxShare >= 1) {
            return;
        }
        boolean emptiesTable = stored < LEAST_ROWS && all.missing == stored;
        long outOf = shape.isIncremental() ? Math.max(all.covered, stored) : all.covered;
        if (emptiesTable || exceeds(all.missing, outOf, maxShare)) {
            throw all.refusal(table);
        }
        for (Tally partition : partitions.values()) {
            if (partition.exceeds(maxShare)) {
                throw partition.refusal(
                        table + " with " + shape.prompts.describe(partition.values));
            }
        }
    }

    private PurgeRule.Fate fateOf(KeyState key) {
        return sweep.purges.of(key.winner().cursor());
    }

    @Nullable
    private Tally partitionOf(KeyState key) {
        return partitions.get(cells.inKey(key.winner().key()));
    }

    private final class Tally {
        final List<String> values;
        long covered;
        long missing;

        Tally(List<String> values) {
            this.values = values;
        }

        void count(KeyState key) {
            covered += sweep.covers(key.winner().cursor()) ? 1 : 0;
            missing += key.isMissingFrom(sweep) ? 1 : 0;
        }

        boolean exceeds(double maxShare) {
            return DeleteGuard.exceeds(missing, covered, maxShare);
        }

        WorkdayException refusal(String rows) {
            return Errors.of(
                    WorkdayException.Kind.DELETES,
                    "The report no longer shows %d of the %d rows of %s that it was checked for, so nothing was deleted. That is what it looks like when the integration user loses a permission, or the report's filter changes. If the rows are really gone, restore with 'deletes.max-share' = '1', and take that back once they are deleted.",
                    missing,
                    covered,
                    rows);
        }
    }
}
