package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** How far a load has read one dataflow. Values are of the classes that {@code Values} names. */
@Internal
public final class Advance {
    private final Dataflow dataflow;
    private final @Nullable Object from;
    private final @Nullable Object to;
    private final @Nullable Object mark;

    /**
     * @param from where the range that was read begins, for people to read
     * @param to where it ends
     * @param mark the new mark; null, or one below the old mark, leaves that as it is
     */
    public Advance(
            Dataflow dataflow, @Nullable Object from, @Nullable Object to, @Nullable Object mark) {
        this.dataflow = dataflow;
        this.from = from;
        this.to = to;
        this.mark = mark;
    }

    public Dataflow dataflow() {
        return dataflow;
    }

    public @Nullable Object from() {
        return from;
    }

    public @Nullable Object to() {
        return to;
    }

    public @Nullable Object mark() {
        return mark;
    }
}
