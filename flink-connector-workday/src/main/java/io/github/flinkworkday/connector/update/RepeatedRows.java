package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Refuses rows that two windows both return. Without a key, nothing downstream would notice them.
 */
final class RepeatedRows {
    private final Shape shape;
    private final Map<Window, WindowResult> read;

    // Each map holds one window that stands for all earlier ones, so that a new window takes one
    // comparison.
    private final Map<List<String>, Window> byPartition = new HashMap<>();
    private final Map<List<String>, Window> onlyUndatedByPartition = new HashMap<>();
    private final Map<List<Object>, Window> byUnitsAndChecksum = new HashMap<>();

    /**
     * @param read a live view of the windows that count as read
     */
    RepeatedRows(Shape shape, Map<Window, WindowResult> read) {
        this.shape = shape;
        this.read = read;
    }

    /** Called before the window counts as read. */
    void check(Window window, WindowResult result) {
        if (shape.keyed
                || shape.kind() == Shape.Kind.PARTITIONED
                || window.purpose != Window.Purpose.ROWS) {
            return;
        }
        boolean onlyUndated = shape.isIncremental() && result.values.isEmpty();
        boolean repeatsUndated = !shape.isIncremental() || !shape.cursor().isInQuery();
        WindowResult earlier = read.get(earlier(byPartition, window.partition, window));
        if (repeatsUndated && earlier != null && earlier.undatedRows != result.undatedRows) {
            throw unclearRepeats(earlier, result);
        }
        if (onlyUndated && repeatsUndated) {
            earlier = read.get(earlier(onlyUndatedByPartition, window.partition, window));
            if (earlier != null
                    && earlier.values.isEmpty()
                    && earlier.checksum != result.checksum) {
                throw unclearRepeats(earlier, result);
            }
        } else if (result.rows > 0) {
            Window other =
                    earlier(byUnitsAndChecksum, List.of(window.units, result.checksum), window);
            earlier = read.get(other);
            if (earlier != null && earlier.checksum == result.checksum) {
                throw Errors.report(
                                "The report returned the same rows for %s and for %s, so it seems to ignore that prompt.",
                                shape.prompts.describe(other.partition), window.partition.get(0))
                        .withRemedy(Remedy.CHECK_SPLIT_OR_DECLARE_KEY);
            }
        }
    }

    /** The window that stands for a key. This one takes the place of one that is no longer read. */
    private <K> Window earlier(Map<K, Window> windows, K key, Window window) {
        return windows.merge(key, window, (known, next) -> read.containsKey(known) ? known : next);
    }

    private WorkdayException unclearRepeats(WindowResult one, WindowResult other) {
        String column = shape.cursorColumn().orElseThrow();
        return Errors.data(
                        "Windows returned different rows without a value for %s (%d and %d), so it is unclear which are repeats.",
                        column, one.undatedRows, other.undatedRows)
                .inColumn(column)
                .withRemedy(Remedy.CHECK_CURSOR_OR_DECLARE_KEY);
    }
}
