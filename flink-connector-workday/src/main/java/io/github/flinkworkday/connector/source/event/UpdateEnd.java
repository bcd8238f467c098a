package io.github.flinkworkday.connector.source.event;

import io.github.flinkworkday.connector.update.SweepScope;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

import javax.annotation.Nullable;

/** Tells a reader that every window of an update has been emitted, by whichever reader. */
@Internal
public final class UpdateEnd implements SourceEvent {
    private static final long serialVersionUID = 1L;

    public final long update;

    /** Null unless the update completes a sweep or a snapshot of a polling table. */
    @Nullable public final SweepScope sweep;

    public UpdateEnd(long update, @Nullable SweepScope sweep) {
        this.update = update;
        this.sweep = sweep;
    }
}
