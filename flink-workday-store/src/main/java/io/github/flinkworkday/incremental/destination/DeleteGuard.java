package io.github.flinkworkday.incremental.destination;

import io.github.flinkworkday.incremental.IncrementalLoadException;

import org.apache.flink.annotation.Internal;

import java.util.Locale;

/**
 * Stops a commit that would delete too much: a source that lost its rights looks just like that.
 */
@Internal
public final class DeleteGuard {
    /** Allows any delete. */
    public static final DeleteGuard NONE = new DeleteGuard(Double.NaN, "", false);

    /** So many rows may go whatever their share, unless they are the whole table. */
    public static final int ALWAYS_ALLOWED = 10;

    private final double maxShare;
    private final String advice;
    private final boolean coversColumns;

    private final long leastCovered;

    private DeleteGuard(double maxShare, String advice, boolean coversColumns) {
        this(maxShare, advice, coversColumns, 0);
    }

    private DeleteGuard(double maxShare, String advice, boolean coversColumns, long leastCovered) {
        this.leastCovered = leastCovered;
        this.coversColumns = coversColumns;
        this.maxShare = maxShare;
        this.advice = advice;
    }

    /**
     * Refuses to delete all of a table, or more than ten rows and over {@code maxShare} of those
     * covered. A share of 1 allows anything. {@code advice} ends the message, and names the
     * caller's way out.
     */
    public static DeleteGuard of(double maxShare, String advice) {
        return maxShare >= 1 ? NONE : new DeleteGuard(maxShare, advice, false);
    }

    /** Refuses only a full refresh that would leave no row, for one that is to bring other rows. */
    public static DeleteGuard againstEmptying(String advice) {
        return new DeleteGuard(Double.NaN, advice, false);
    }

    /** This guard, which also refuses to empty a column of the rows that stay. */
    public DeleteGuard andColumns() {
        return limitsShare() ? new DeleteGuard(maxShare, advice, true, leastCovered) : this;
    }

    /**
     * This guard, for a commit that may cover few rows: it is judged against so many, or the whole
     * table if that has fewer.
     */
    public DeleteGuard coveringAtLeast(long rows) {
        return limitsShare() ? new DeleteGuard(maxShare, advice, coversColumns, rows) : this;
    }

    public long leastCovered() {
        return leastCovered;
    }

    public boolean coversColumns() {
        return coversColumns;
    }

    public boolean limitsShare() {
        return !Double.isNaN(maxShare);
    }

    /**
     * @param table names the table, or the partition that counts as one
     */
    public void check(Object table, long gone, long covered, boolean wholeTable) {
        if (!equals(NONE)
                && gone > 0
                && (wholeTable
                        || (limitsShare() && gone > ALWAYS_ALLOWED && gone > maxShare * covered))) {
            String what =
                    wholeTable
                            ? String.format(Locale.ROOT, "all %,d rows of %s", gone, table)
                            : String.format(
                                    Locale.ROOT,
                                    "%,d of the %,d rows that it covers in %s",
                                    gone,
                                    covered,
                                    table);
            throw new IncrementalLoadException(
                    IncrementalLoadException.Kind.TOO_MANY_DELETES,
                    ("The load would delete " + what + ". Nothing was changed. " + advice).strip());
        }
    }

    /**
     * Refuses to empty more than ten values of a column and over the share of those covered, or
     * several if no incoming row has one.
     */
    public void checkColumn(Object table, String column, long lost, long covered, long incoming) {
        if ((lost > ALWAYS_ALLOWED && lost > maxShare * covered) || (lost > 1 && incoming == 0)) {
            throw new IncrementalLoadException(
                            IncrementalLoadException.Kind.TOO_MANY_DELETES,
                            String.format(
                                    Locale.ROOT,
                                    "The load would empty %s in %,d of the %,d rows that have it and were read again for %s. Nothing was changed. %s",
                                    column,
                                    lost,
                                    covered,
                                    table,
                                    advice))
                    .withColumn(column);
        }
    }
}
