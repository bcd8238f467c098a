package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses how wide windows are. Every request costs the tenant a report run, so fewer is better.
 */
@Internal
public final class WindowSizer {
    /** With exclusive prompts, a narrower window has no day that could return a row. */
    static final int LEAST_UNPROVED_DAYS = 3;

    private static final long TARGET_ROWS = 100_000;
    private static final int GROWTH = 4;

    /** A server error may have been an outage, which must not keep windows narrow for good. */
    private static final int CAREFUL_WINDOWS_AFTER_GUESS = 16;

    private final int concurrency;
    private final boolean automatic;

    private final long opening;
    private final long month;
    private final long year;
    private long width;
    private boolean opened;
    private long carefulWindows;
    private long mostRows;

    public WindowSizer(Shape shape, int concurrency) {
        Timeline timeline =
                shape.isIncremental()
                        ? shape.cursor().timeline
                        : new Timeline(
                                shape.zone,
                                /* timestampCursor= */ false,
                                /* momentPrompts= */ false);
        Duration windowSize = shape.isIncremental() ? shape.cursor().windowSize : null;
        this.concurrency = concurrency;
        this.automatic = windowSize == null;
        this.opening = timeline.unitsIn(Duration.ofDays(7));
        this.month = timeline.unitsIn(Duration.ofDays(31));
        this.year = timeline.unitsIn(Duration.ofDays(366));
        this.width = windowSize == null ? month : timeline.unitsIn(windowSize);
    }

    /** Goes on at the width that an earlier job had reached, without a small first window. */
    void continueAt(long units) {
        opened = true;
        width = units;
    }

    long width() {
        return width;
    }

    /**
     * Cuts windows off the start of a range: as many as can be read at once, and none narrower than
     * {@code least}.
     */
    List<Range> cut(Range rest, long least, boolean resuming, int partitions) {
        int atOnce = Math.max(1, concurrency / partitions);
        long size = Math.max(least, width);
        int count = atOnce;
        if (!opened && !(resuming && rest.length() <= size)) {
            size = Math.min(size, opening);
            count = 1;
        } else if (automatic) {
            // One wide window would leave the other requests idle.
            size = Math.min(size, Math.max(month, ceilDivide(rest.length(), atOnce)));
            size = Math.max(least, ceilDivide(rest.length(), ceilDivide(rest.length(), size)));
        }
        opened = true;
        List<Range> windows = new ArrayList<>();
        for (long first = rest.first; first <= rest.last && windows.size() < count; ) {
            long last = rest.last - (first + size - 1) < least ? rest.last : first + size - 1;
            windows.add(new Range(first, last));
            first = last + 1;
        }
        return windows;
    }

    void read(Range units, long rows) {
        if (!automatic) {
            return;
        }
        mostRows = Math.max(mostRows, rows);
        // After the tenant has refused a window, aim at no more rows than the largest response that
        // it did serve.
        long target =
                carefulWindows-- > 0 ? Math.min(TARGET_ROWS, Math.max(1, mostRows)) : TARGET_ROWS;
        long fitting = rows == 0 ? year : units.length() * target / rows;
        long grown = Math.max(width, GROWTH * units.length());
        width = Math.max(1, Math.min(year, Math.min(fitting, grown)));
    }

    void refused(Range units, boolean certain) {
        if (automatic) {
            carefulWindows =
                    certain
                            ? Long.MAX_VALUE
                            : Math.max(carefulWindows, CAREFUL_WINDOWS_AFTER_GUESS);
            width = Math.max(1, Math.min(width, units.length() / 2));
        }
    }

    private static long ceilDivide(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
