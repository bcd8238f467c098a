package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

/** How many rows of a table were a person's. */
@Internal
public final class ErasedRows {
    /** With old versions, and rows that are marked as deleted. */
    public final long stored;

    public final long trackedChanges;

    public ErasedRows(long stored, long trackedChanges) {
        this.stored = stored;
        this.trackedChanges = trackedChanges;
    }
}
