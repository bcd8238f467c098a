package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.Map;

/** What to ask Workday for one window, and what to do with each row by its cursor value. */
@Internal
public final class WindowRequest {
    /** For people: the dates and the values of the partition or the split prompt. */
    public final String label;

    public final Map<String, String> prompts;

    /** A value for each of the shape's axes. */
    public final List<String> partition;

    /** A row outside these values proves that the prompts do not filter the cursor. */
    public final Range asked;

    /** Rows outside these values belong to another window. */
    public final Range kept;

    /**
     * The values that the whole update covers. A kept row outside them is known to exist, but is
     * not loaded yet.
     */
    public final Range covered;

    public final boolean keepsUndated;
    public final boolean emitsRows;

    public WindowRequest(
            String label,
            Map<String, String> prompts,
            List<String> partition,
            Range asked,
            Range kept,
            Range covered,
            boolean keepsUndated,
            boolean emitsRows) {
        this.label = label;
        this.prompts = prompts;
        this.partition = partition;
        this.asked = asked;
        this.kept = kept;
        this.covered = covered;
        this.keepsUndated = keepsUndated;
        this.emitsRows = emitsRows;
    }
}
