package io.github.flinkworkday.connector.cursor;

import org.apache.flink.annotation.Internal;

import java.util.Map;

/** What to ask Workday for one window, and what to do with each row by its cursor value. */
@Internal
public final class WindowRequest {
    /** For people: the dates and the value of the split prompt. */
    public final String label;

    public final Map<String, String> prompts;

    /** A row outside these values proves that the prompts do not filter the cursor. */
    public final Range asked;

    /** Rows outside these values belong to another window. */
    public final Range kept;

    /** The values for which the whole update speaks. Kept rows outside them wait to be loaded. */
    public final Range covered;

    public final boolean keepsUndated;
    public final boolean emitsRows;

    public WindowRequest(
            String label,
            Map<String, String> prompts,
            Range asked,
            Range kept,
            Range covered,
            boolean keepsUndated,
            boolean emitsRows) {
        this.label = label;
        this.prompts = prompts;
        this.asked = asked;
        this.kept = kept;
        this.covered = covered;
        this.keepsUndated = keepsUndated;
        this.emitsRows = emitsRows;
    }
}
