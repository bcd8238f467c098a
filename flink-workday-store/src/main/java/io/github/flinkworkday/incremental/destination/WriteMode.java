package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

/** How rows land in their table. */
@Internal
public enum WriteMode {
    /** A row replaces the stored one of its key. */
    UPSERT,
    /** Every row is added. Together with deleting what is missing, only those not yet there. */
    APPEND,
    /** A row is added if its key is new, and never changed. */
    INSERT_NEW,
    /** A changed row ends the stored version of its key, and begins a new one. */
    HISTORY
}
