package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

/**
 * What a commit stores beside the rows: how far each source has been read, and the caller's own
 * notes.
 */
@Internal
public final class Bookmark {
    /** The log's word for the commit, such as {@code backfill}. */
    public final String origin;

    /**
     * The type of the marks. Without one, an existing log stays as it is, and a new one has text.
     */
    public final @Nullable LogicalType cursorType;

    /** One for each row of the log. If none was given, one that leaves the mark alone. */
    public final List<Advance> advances;

    /**
     * Whether earlier marks are void, so that a lower one can follow. Otherwise a mark never goes
     * down.
     */
    public final boolean startsOver;

    /** All of the table's properties: any other is removed. */
    public final Map<String, String> properties;

    public Bookmark(
            String origin,
            @Nullable LogicalType cursorType,
            List<Advance> advances,
            boolean startsOver,
            Map<String, String> properties) {
        this.origin = origin;
        this.cursorType = cursorType;
        this.advances =
                advances.isEmpty()
                        ? List.of(new Advance(Dataflow.DEFAULT, null, null, null))
                        : List.copyOf(advances);
        this.startsOver = startsOver;
        this.properties = Map.copyOf(properties);
    }
}
