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
    public static final DeleteGuard NONE = new DeleteGuard(Double.NaN, "");

    /** So many rows may go whatever their share, unless they are the whole table. */
    public static final int ALWAYS_ALLOWED = 10;

    private final double maxShare;
    private final String advice;

    private DeleteGuard(double maxShare, String advice) {
        this.maxShare = maxShare;
        this.advice = advice;
    }

    /**
     * Refuses to delete all of a table, or more than ten rows and over {@code maxShare} of those
     * covered. A share of 1 allows anything. {@code advice} ends the message, and names the
     * caller's way out.
     */
    public static DeleteGuard of(double maxShare, String advice) {
        return maxShare >= 1 ? NONE : new DeleteGuard(maxShare, advice);
    }

    /** Refuses only a full refresh that would leave no row, for one that is to bring other rows. */
    public static DeleteGuard againstEmptying(String advice) {
        return new DeleteGuard(Double.NaN, advice);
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
}
