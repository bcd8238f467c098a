package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** All that a checkpoint knows of the cursor. */
@Internal
public final class CursorState {
    public static final long NEVER = Long.MIN_VALUE;
    public static final CursorState FRESH =
            new CursorState(Progress.NONE, 0, SweepProgress.NONE, null, false, null);

    public final Progress progress;

    /** The number of the latest update. */
    public final long updates;

    public final SweepProgress sweeps;

    /** The value of {@code cursor.rewind-to} that has been applied. */
    @Nullable public final Point rewoundTo;

    /** Whether a source that makes a single update has made it. */
    public final boolean finished;

    @Nullable public final UpdateState unfinished;

    public CursorState(
            Progress progress,
            long updates,
            SweepProgress sweeps,
            @Nullable Point rewoundTo,
            boolean finished,
            @Nullable UpdateState unfinished) {
        this.progress = progress;
        this.updates = updates;
        this.sweeps = sweeps;
        this.rewoundTo = rewoundTo;
        this.finished = finished;
        this.unfinished = unfinished;
    }

    /** Whether this comes from a checkpoint, even one taken before anything was read. */
    public boolean isRestored() {
        return this != FRESH;
    }
}
