package io.github.flinkworkday.connector.source;

import org.apache.flink.api.connector.source.SourceEvent;

/** Tells the enumerator that a checkpoint was not the savepoint with which the job stops. */
final class StillReading implements SourceEvent {
    private static final long serialVersionUID = 1L;

    final long checkpointId;

    StillReading(long checkpointId) {
        this.checkpointId = checkpointId;
    }
}
