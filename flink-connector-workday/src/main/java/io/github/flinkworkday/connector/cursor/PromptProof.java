package io.github.flinkworkday.connector.cursor;

import io.github.flinkworkday.connector.error.Errors;

import javax.annotation.Nullable;

/**
 * Evidence that the prompts include both of their bounds. Were they exclusive, each window would
 * lose its first and last day in silence.
 */
final class PromptProof {
    @Nullable private final Cursor cursor;
    private boolean startIncluded;
    private boolean endIncluded;

    PromptProof(@Nullable Cursor cursor, boolean given) {
        this.cursor = cursor;
        this.startIncluded = given;
        this.endIncluded = given || (cursor != null && cursor.endPrompt == null);
    }

    boolean isGiven() {
        return startIncluded && endIncluded;
    }

    boolean isOwed() {
        return cursor != null && !cursor.asksWider() && !isGiven();
    }

    void observe(Window window, WindowResult result) {
        if (cursor == null || !isOwed() || window.purpose == Window.Purpose.SECOND_LOOK) {
            return;
        }
        if (!result.values.isEmpty()) {
            startIncluded |= cursor.timeline.tick(result.values.first) == window.ticks.first;
            endIncluded |= cursor.timeline.tick(result.values.last) == window.ticks.last;
        } else if (window.purpose == Window.Purpose.PROOF) {
            throw Errors.report(
                    "The report has rows dated %s, but returns none when asked for just that day, so %s must leave out a bound. Set 'cursor.prompts' to 'exclusive', or have the report's filter changed to 'greater than or equal to' and 'less than or equal to'. If that day's rows were removed just now, run again.",
                    cursor.timeline.describe(window.ticks), cursor.describePrompts());
        }
    }

    /** The one request that settles the matter, if it is open and this window had a dated row. */
    @Nullable
    Window probeAfter(Window window, WindowResult result) {
        if (cursor == null || !isOwed() || result.values.isEmpty()) {
            return null;
        }
        long day = cursor.timeline.tick(result.values.last);
        return new Window(Window.Purpose.PROOF, new Range(day, day), window.part);
    }
}
