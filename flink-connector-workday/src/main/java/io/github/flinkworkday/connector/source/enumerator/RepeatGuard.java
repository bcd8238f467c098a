package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.CursorState;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Stops a table without a key from going on in the middle of its update. A checkpoint of that time
 * may hold part of a response, which can only be asked for again as a whole, and no key would
 * absorb the repeats. One from before the update or after it is safe, and so is none.
 */
final class RepeatGuard {
    private final String name;
    private final boolean keyless;

    /** Whether each checkpoint, from the last completed one on, lies within the update. */
    private final NavigableMap<Long, Boolean> withinUpdate = new TreeMap<>();

    private long lastCompleted = -1;

    RepeatGuard(String name, ReportTable table, CursorState restored) {
        this.name = name;
        this.keyless = table.layout.key.isEmpty() && table.schedule.givenPlan == null;
        snapshotTaken(lastCompleted, restored);
        backAtLastCheckpoint();
    }

    void snapshotTaken(long checkpointId, CursorState state) {
        if (keyless) {
            withinUpdate.put(checkpointId, state.updates > 0 && !state.finished);
        }
    }

    void completed(long checkpointId) {
        lastCompleted = Math.max(lastCompleted, checkpointId);
        withinUpdate.headMap(lastCompleted).clear();
    }

    void backAtLastCheckpoint() {
        if (withinUpdate.getOrDefault(lastCompleted, false)) {
            throw Errors.settings(
                    "%s has no key and was interrupted while it was read, so going on would repeat rows. Empty the sink and start without state. A table with a PRIMARY KEY can go on from any checkpoint.",
                    name);
        }
    }
}
