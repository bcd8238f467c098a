package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** What one sweep of a polling table hands to the next. */
@Internal
public final class SweepProgress {
    public static final SweepProgress NONE =
            new SweepProgress(CursorState.NEVER, null, 0, /* promised= */ false);

    public final long sweptAtMillis;

    /** Null until the first load has ended. */
    @Nullable public final SweepSchedule schedule;

    /** An estimate of the stored rows, from what was read. Only the keyed step could count them. */
    public final long rows;

    /**
     * Whether the table began under a release that kept absent rows unless it was told to sweep.
     */
    public final boolean promised;

    public SweepProgress(
            long sweptAtMillis, @Nullable SweepSchedule schedule, long rows, boolean promised) {
        this.sweptAtMillis = sweptAtMillis;
        this.schedule = schedule;
        this.rows = rows;
        this.promised = promised;
    }

    SweepSchedule scheduleOrNone() {
        return schedule == null ? SweepSchedule.NONE : schedule;
    }

    /** A table that has never swept counts its first interval from now. */
    SweepProgress startedAt(long nowMillis) {
        return sweptAtMillis == CursorState.NEVER
                ? new SweepProgress(nowMillis, schedule, rows, promised)
                : this;
    }

    SweepProgress owing(Days days) {
        return new SweepProgress(sweptAtMillis, scheduleOrNone().owing(days), rows, promised);
    }

    SweepProgress afterIncrement(Update increment, long today) {
        if (schedule != null && increment.rowsRead() <= rows) {
            return this;
        }
        return new SweepProgress(
                sweptAtMillis,
                schedule == null
                        ? SweepSchedule.afterReadingAll(today, increment.plan.began)
                        : schedule,
                Math.max(rows, increment.rowsRead()),
                promised);
    }
}
