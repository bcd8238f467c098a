package io.github.flinkworkday.connector.source.event;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/** Tells the enumerator that a reader has taken its snapshot, and did not stop with it. */
@Internal
public final class StillReading implements SourceEvent {
    private static final long serialVersionUID = 1L;

    public final long checkpointId;

    public StillReading(long checkpointId) {
        this.checkpointId = checkpointId;
    }
}
