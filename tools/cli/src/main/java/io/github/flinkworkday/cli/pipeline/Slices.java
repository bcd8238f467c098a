package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.Timeline;
import io.github.flinkworkday.connector.cursor.UpdatePlan;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Cuts a long update into slices of about a year, oldest first, that are committed one by one. */
final class Slices {
    private static final int DAYS = 366;

    private final UpdatePlan whole;
    private final long ticksPerSlice;
    private long next;
    private long length;
    private long lastLength;

    private Slices(UpdatePlan whole, long ticksPerSlice, long firstLength) {
        this.whole = whole;
        this.ticksPerSlice = ticksPerSlice;
        this.next = whole.ticks.first;
        this.length = firstLength;
    }

    static Slices uncut(UpdatePlan whole) {
        return new Slices(whole, whole.ticks.length(), whole.ticks.length());
    }

    /**
     * @param lastStoredTick that of the table's greatest cursor value. The first slice reaches that
     *     far, since only a commit that covers a stored row's date can see that it was corrected.
     */
    static Slices yearly(UpdatePlan whole, Timeline timeline, LongSupplier lastStoredTick) {
        long year = DAYS * (timeline.momentPrompts ? Duration.ofDays(1).toSeconds() : 1);
        return whole.ticks.length() <= year
                ? uncut(whole)
                : new Slices(
                        whole,
                        year,
                        Math.max(year, lastStoredTick.getAsLong() - whole.ticks.first + 1));
    }

    boolean hasNext() {
        return next <= whole.ticks.last;
    }

    UpdatePlan next(Progress progress) {
        long left = whole.ticks.last - next + 1;
        // A short rest is not worth a job of its own.
        lastLength = left - length < ticksPerSlice / 4 ? left : length;
        Range ticks = new Range(next, next + lastLength - 1);
        next += lastLength;
        return new UpdatePlan(whole.kind, whole.began, progress, ticks, whole.prompts);
    }

    /** Slices grow over empty years, where there is nothing to lose and each costs requests. */
    void read(long rows) {
        length = rows == 0 ? 2 * lastLength : ticksPerSlice;
    }

    /** How much of the whole is read, given how much of the current slice is. */
    double share(double ofSlice) {
        return (next - whole.ticks.first - lastLength * (1 - Math.min(1, ofSlice)))
                / whole.ticks.length();
    }
}
