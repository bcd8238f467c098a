package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** Where one dataflow of a table stands, and which entry of the log says so. */
@Internal
public final class Mark {
    public final Dataflow dataflow;
    public final @Nullable Object value;
    public final @Nullable Object origin;
    public final @Nullable Object setAt;

    public Mark(
            Dataflow dataflow,
            @Nullable Object value,
            @Nullable Object origin,
            @Nullable Object setAt) {
        this.dataflow = dataflow;
        this.value = value;
        this.origin = origin;
        this.setAt = setAt;
    }
}
