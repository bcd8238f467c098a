package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.RequestFailure;

import org.apache.flink.annotation.Internal;

/** Decides when the table may send another request. A failure of one slows them all. */
@Internal
public final class Pacer {
    private final int maxConcurrent;
    private final long millisBetweenRequests;
    private double concurrent;
    private boolean alone;
    private long notBeforeMillis = Long.MIN_VALUE;

    public Pacer(int maxConcurrent, long millisBetweenRequests) {
        this.maxConcurrent = maxConcurrent;
        this.millisBetweenRequests = millisBetweenRequests;
        this.concurrent = maxConcurrent;
    }

    public boolean hasRoom(int underWay) {
        return underWay < (alone ? 1 : (int) concurrent);
    }

    public long notBeforeMillis() {
        return notBeforeMillis;
    }

    /** Until a request succeeds, so that a wrong password is sent once and locks no account. */
    public void goAlone() {
        alone = true;
    }

    public void sent(long nowMillis) {
        notBeforeMillis = nowMillis + millisBetweenRequests;
    }

    public void succeeded() {
        alone = false;
        concurrent = Math.min(maxConcurrent, concurrent + 1 / concurrent);
    }

    public void failed(RequestFailure.Reason reason, long retryAtMillis) {
        notBeforeMillis = Math.max(notBeforeMillis, retryAtMillis);
        if (reason == RequestFailure.Reason.THROTTLED) {
            concurrent = Math.max(1, concurrent / 2);
        } else if (reason == RequestFailure.Reason.MAINTENANCE) {
            goAlone();
        }
    }
}
