package io.github.flinkworkday.connector.cursor;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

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
        if (cursor == null || !isOwed() || result.values.isEmpty()) {
            return;
        }
        if (window.purpose == Window.Purpose.RECHECK) {
            throw cursor.leavesOutABound(cursor.timeline.describe(window.units));
        }
        if (!window.purpose.asksWider()) {
            startIncluded |= cursor.timeline.unitOf(result.values.first) == window.units.first;
            endIncluded |= cursor.timeline.unitOf(result.values.last) == window.units.last;
        }
    }

    /** The request that can settle the matter, given the windows read so far. */
    Optional<Window> nextProbe(Map<Window, WindowResult> read) {
        for (Map.Entry<Window, WindowResult> done : read.entrySet()) {
            Window window = done.getKey();
            if (!window.purpose.isProbe() && !done.getValue().values.isEmpty()) {
                long day = requireNonNull(cursor).timeline.unitOf(done.getValue().values.last);
                for (Window.Purpose purpose :
                        List.of(Window.Purpose.PROOF, Window.Purpose.RECHECK)) {
                    Window probe = new Window(purpose, new Range(day, day), window.partition);
                    if (!read.containsKey(probe)) {
                        return Optional.of(probe);
                    }
                }
            }
        }
        return Optional.empty();
    }
}
