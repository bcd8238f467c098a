package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.source.event.StillReading;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps the enumerator silent after a snapshot, for as long as an event could harm the job.
 *
 * <ul>
 *   <li>An event to a reader that has stopped with a savepoint fails the stop. Any snapshot may be
 *       that savepoint, completed or not, until one reader says that it is {@link StillReading}.
 *   <li>Flink holds back an event to a reader that has yet to take its snapshot. If that reader
 *       fails first, the event is never settled, and the next checkpoint waits for it until it
 *       times out. This ends when all readers have answered, or the checkpoint is complete.
 * </ul>
 */
final class SendGuard {
    private final Set<Integer> answered = new HashSet<>();
    private long lastSnapshot;
    private long lastCompleted;
    private long lastGivenUp;

    boolean allowsSendingTo(Collection<Integer> readers) {
        if (lastGivenUp >= lastSnapshot) {
            return true;
        }
        // A reader that Flink has paused does not answer, and must not hold up the others for good.
        return lastCompleted >= lastSnapshot ? !answered.isEmpty() : answered.containsAll(readers);
    }

    void snapshotTaken(long checkpointId) {
        lastSnapshot = checkpointId;
        answered.clear();
    }

    void stillReading(int reader, long checkpointId) {
        if (checkpointId == lastSnapshot) {
            answered.add(reader);
        }
    }

    void completed(long checkpointId) {
        lastCompleted = Math.max(lastCompleted, checkpointId);
    }

    void aborted(long checkpointId) {
        lastGivenUp = Math.max(lastGivenUp, checkpointId);
    }

    /** A failover aborts all checkpoints under way, and Flink may not say so. */
    void readerLost() {
        aborted(lastSnapshot);
    }
}
