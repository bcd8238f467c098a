package io.github.flinkworkday.connector.update;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Evidence that the prompts include both of their bounds. Were they exclusive, each window would
 * lose its first and last day in silence.
 */
final class PromptProof {
    private final Shape shape;
    private final Set<Long> daysMissingWhenRechecked = new HashSet<>();
    private boolean startIncluded;
    private boolean endIncluded;

    PromptProof(Shape shape, boolean given) {
        this.shape = shape;
        this.startIncluded = given;
        this.endIncluded = given || (shape.isIncremental() && !shape.takesWindows());
    }

    boolean isGiven() {
        return startIncluded && endIncluded;
    }

    boolean isOwed() {
        return shape.isIncremental() && !shape.cursor().asksWider && !isGiven();
    }

    void observe(Window window, WindowResult result) {
        if (!isOwed()) {
            return;
        }
        Cursor cursor = shape.cursor();
        if (window.purpose == Window.Purpose.RECHECK) {
            recheck(cursor, window.units, result.values);
        } else if (!window.purpose.asksWider() && !result.values.isEmpty()) {
            startIncluded |= cursor.timeline.unitOf(result.values.first) == window.units.first;
            endIncluded |= cursor.timeline.unitOf(result.values.last) == window.units.last;
        }
    }

    private void recheck(Cursor checked, Range days, Range found) {
        if (days.length() == 1) {
            if (!found.isEmpty()) {
                throw checked.leavesOutABound(checked.timeline.describe(days));
            }
            daysMissingWhenRechecked.add(days.first);
        } else if (!found.isEmpty()) {
            long day = checked.timeline.unitOf(found.last);
            if (daysMissingWhenRechecked.contains(day)) {
                throw checked.filtersAnotherField(
                        shape.cursorColumn().orElseThrow(), checked.timeline.prompt(day));
            }
        }
    }

    /** The request that can settle the matter, given the windows read so far. */
    Optional<Window> nextProbe(Map<Window, WindowResult> read) {
        for (Map.Entry<Window, WindowResult> done : read.entrySet()) {
            Window window = done.getKey();
            if (!window.purpose.isProbe() && !done.getValue().values.isEmpty()) {
                long day = shape.cursor().timeline.unitOf(done.getValue().values.last);
                Range oneDay = new Range(day, day);
                for (Window probe :
                        List.of(
                                new Window(Window.Purpose.PROOF, oneDay, window.partition),
                                new Window(Window.Purpose.RECHECK, oneDay, window.partition),
                                new Window(
                                        Window.Purpose.RECHECK, window.units, window.partition))) {
                    if (!read.containsKey(probe)) {
                        return Optional.of(probe);
                    }
                }
            }
        }
        return Optional.empty();
    }
}
