package io.github.flinkworkday.connector.source;

import org.apache.flink.api.connector.source.SourceEvent;

/** Tells the enumerator that a reader has taken its snapshot, and did not stop with it. */
final class StillReading implements SourceEvent {
    private static final long serialVersionUID = 1L;

    final long checkpointId;

    StillReading(long checkpointId) {
        this.checkpointId = checkpointId;
    }
}
