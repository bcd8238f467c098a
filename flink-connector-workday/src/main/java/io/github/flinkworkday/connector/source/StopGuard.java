package io.github.flinkworkday.connector.source;

/**
 * Keeps the enumerator silent while the job may be stopping.
 *
 * <p>Flink fails a job whose enumerator sends anything to a finished reader, and does not tell an
 * enumerator which snapshot is the savepoint of a stop. So any may be, until it is aborted or a
 * reader says that it is {@link StillReading}. That a checkpoint completes proves nothing, since
 * that savepoint completes too.
 */
final class StopGuard {
    private long lastSnapshot;
    private long lastSurvived;

    boolean jobMayBeStopping() {
        return lastSnapshot > lastSurvived;
    }

    void snapshotTaken(long checkpointId) {
        lastSnapshot = checkpointId;
    }

    void jobWentOnAfter(long checkpointId) {
        lastSurvived = Math.max(lastSurvived, checkpointId);
    }

    /** A failover ends a stop, and the lost reader may have been the only one left to speak. */
    void readerLost() {
        jobWentOnAfter(lastSnapshot);
    }
}
