package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

/**
 * Says what becomes of a stored row that a whole read lacks, and that has not moved. One that is no
 * later than the report's oldest row may have been purged by age, or be really gone. No rule can
 * tell, so a person must.
 */
@Internal
public final class PurgeRule {
    /** What to do with an absent row. */
    @Internal
    public enum Fate {
        REMOVE,
        KEEP,
        ASK
    }

    private final Fate answer;
    private final long firstRemovable;
    private final boolean promised;

    /**
     * @param answer what the options say; {@code ASK} if they say nothing
     * @param firstRemovable the day before which nothing is ever removed
     * @param promised whether any absent row counts as purged, as in a table whose release kept
     *     such rows
     */
    public PurgeRule(Fate answer, long firstRemovable, boolean promised) {
        this.answer = answer;
        this.firstRemovable = firstRemovable;
        this.promised = promised;
    }

    /**
     * @param oldestRemaining the day of the report's oldest row, or of any that is earlier than
     *     this one; {@link Long#MAX_VALUE} if it has none
     */
    public Fate of(long day, long oldestRemaining) {
        if (day < firstRemovable) {
            return Fate.KEEP;
        }
        return promised || SweepSchedule.mayBePurged(day, oldestRemaining) ? answer : Fate.REMOVE;
    }

    /** For a row without a date, which is not purged by age. */
    public Fate ofUndated() {
        return promised ? answer : Fate.REMOVE;
    }
}
