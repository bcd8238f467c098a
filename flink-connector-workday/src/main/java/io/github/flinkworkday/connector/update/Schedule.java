package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;

/** When updates happen, and where the first one starts. */
@Internal
public final class Schedule implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Null for a single update. */
    @Nullable public final Duration pollInterval;

    public final SweepOptions sweeps;

    @Nullable public final Point initialOffset;
    @Nullable public final Point rewindTo;
    final Range limits;
    @Nullable public final UpdatePlan givenPlan;

    /** The width in units that the job before had reached, if this one goes on from it; else 0. */
    final long widthOfJobBefore;

    public Schedule(
            @Nullable Duration pollInterval,
            SweepOptions sweeps,
            @Nullable Point initialOffset,
            @Nullable Point rewindTo) {
        this(pollInterval, sweeps, initialOffset, rewindTo, Range.ALL, null, 0);
    }

    private Schedule(
            @Nullable Duration pollInterval,
            SweepOptions sweeps,
            @Nullable Point initialOffset,
            @Nullable Point rewindTo,
            Range limits,
            @Nullable UpdatePlan givenPlan,
            long widthOfJobBefore) {
        this.pollInterval = pollInterval;
        this.sweeps = sweeps;
        this.initialOffset = initialOffset;
        this.rewindTo = rewindTo;
        this.limits = limits;
        this.givenPlan = givenPlan;
        this.widthOfJobBefore = widthOfJobBefore;
    }

    /** One update, planned by a caller who keeps the progress elsewhere. */
    public static Schedule of(UpdatePlan plan, long width) {
        return new Schedule(null, SweepOptions.NEVER, null, null, Range.ALL, plan, width);
    }

    /** One update that reads only these cursor values. */
    public Schedule limitedTo(Range values) {
        return new Schedule(null, SweepOptions.NEVER, initialOffset, rewindTo, values, null, 0);
    }

    /**
     * Whether an earlier job of the same run has just been answered, so that the credentials are
     * known to be right.
     */
    public boolean followsAnotherJob() {
        return widthOfJobBefore > 0;
    }

    public boolean isLimited() {
        return !limits.equals(Range.ALL);
    }

    public boolean polls() {
        return pollInterval != null;
    }
}
