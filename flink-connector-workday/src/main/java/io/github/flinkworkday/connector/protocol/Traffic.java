package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.budget.Attempts;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What an attempt may ask of the tenant, and what it has cost, whether or not it failed. */
@Internal
public final class Traffic {
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicInteger requests = new AtomicInteger();

    /** How many of the table's concurrent requests are this attempt's. */
    public final int mostAtOnce;

    private final long nanosBetweenRequests;
    private long nextRequestNanos;

    /** One request at a time, at any pace. */
    public Traffic() {
        this(1, 0);
    }

    public Traffic(int mostAtOnce, long millisBetweenRequests) {
        this.mostAtOnce = mostAtOnce;
        this.nanosBetweenRequests = TimeUnit.MILLISECONDS.toNanos(millisBetweenRequests);
        // The last page of the window before may just have been sent.
        this.nextRequestNanos = System.nanoTime() + nanosBetweenRequests;
    }

    /** Counts a request, and waits until it keeps the table's pace. */
    public synchronized void paceRequest() {
        long early = nextRequestNanos - System.nanoTime();
        if (early > 0) {
            Attempts.pause(Duration.ofNanos(early).plusMillis(1));
        }
        nextRequestNanos = System.nanoTime() + nanosBetweenRequests;
        countRequest();
    }

    public void countRequest() {
        requests.incrementAndGet();
    }

    public void countBytes(long received) {
        bytes.addAndGet(received);
    }

    public int requests() {
        return requests.get();
    }

    public long bytes() {
        return bytes.get();
    }
}
