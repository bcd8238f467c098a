package io.github.flinkworkday.connector.source.event;

import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

import java.util.List;

/** Tells a reader that every window of an update has been emitted, by whichever reader. */
@Internal
public final class UpdateEnd implements SourceEvent {
    private static final long serialVersionUID = 1L;

    public final long update;
    public final boolean findsDeletes;
    public final Range covered;
    public final boolean coversUndated;

    /**
     * In a table with partitions, those that the update read. The rows of any other stay as they
     * are.
     */
    public final List<List<String>> partitions;

    public UpdateEnd(
            long update,
            boolean findsDeletes,
            Range covered,
            boolean coversUndated,
            List<List<String>> partitions) {
        this.partitions = partitions;
        this.update = update;
        this.findsDeletes = findsDeletes;
        this.covered = covered;
        this.coversUndated = coversUndated;
    }

    /** Whether the update would have shown a row with this cursor value. */
    public boolean covers(long cursor) {
        return cursor == Range.NO_VALUE ? coversUndated : covered.contains(cursor);
    }
}
