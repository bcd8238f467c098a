package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.time.Instant;

/** The only way in which rows get into a table. One writer may commit several times. */
@Internal
public interface TableWriter extends OpenTable {

    /**
     * Applies rows, new columns and bookmark together, or none of them. If the mark or the table
     * has been changed by a rival since {@link #state}, it fails as {@code BUSY}.
     */
    CommitResult commit(Staged rows, Merge merge, Bookmark bookmark);

    /** A time that is after every earlier commit's, and not after the next one's. */
    Instant nextCommitTime();
}
