package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** How slow the tenant is, and what it refuses. There is no limit until one is set. Thread-safe. */
public final class Limits {
    private record Cap(long most, int status) {
        static final Cap NONE = new Cap(Long.MAX_VALUE, 500);

        Refusal refusal() {
            return new Refusal(status, Fault.explanation(status));
        }
    }

    private final Clock clock;
    private final Map<Duration, Integer> quotas = new HashMap<>();
    private final Deque<Instant> admitted = new ArrayDeque<>();
    private volatile Duration fixedCost = Duration.ZERO;
    private volatile Duration costPerRow = Duration.ZERO;
    private volatile Cap rows = Cap.NONE;
    private volatile Cap bytes = Cap.NONE;
    private volatile Cap runNanos = Cap.NONE;
    private int maxConcurrent = Integer.MAX_VALUE;
    private int running;
    private int peak;

    Limits(Clock clock) {
        this.clock = clock;
    }

    /** The real time that a report runs before its first byte is sent. */
    public Limits latency(Duration fixed, Duration perRow) {
        fixedCost = fixed;
        costPerRow = perRow;
        return this;
    }

    /** A response with more rows gets this status instead, typically 406, 500 or 503. */
    public Limits maxRows(long most, int status) {
        rows = new Cap(most, status);
        return this;
    }

    /** A response with more bytes, before compression, gets this status instead. */
    public Limits maxBytes(long most, int status) {
        bytes = new Cap(most, status);
        return this;
    }

    /** A report whose latency is longer gets this status, once the time has run out. */
    public Limits maxRunTime(Duration most, int status) {
        runNanos = new Cap(most.toNanos(), status);
        return this;
    }

    /** Further requests within any such period of the tenant's clock get 429. */
    public synchronized Limits quota(int requests, Duration period) {
        quotas.put(period, requests);
        return this;
    }

    /** Further requests at the same time get 429. */
    public synchronized Limits maxConcurrent(int requests) {
        maxConcurrent = requests;
        return this;
    }

    /** Lifts all limits and the latency. */
    public synchronized Limits clear() {
        rows = Cap.NONE;
        bytes = Cap.NONE;
        runNanos = Cap.NONE;
        maxConcurrent = Integer.MAX_VALUE;
        quotas.clear();
        admitted.clear();
        return latency(Duration.ZERO, Duration.ZERO);
    }

    /** Counts a request in, and returns how many are running with it. */
    synchronized int enter() {
        peak = Math.max(peak, ++running);
        return running;
    }

    synchronized void leave() {
        running--;
    }

    synchronized int peak() {
        return peak;
    }

    synchronized void resetPeak() {
        peak = running;
    }

    synchronized void admit(int runningOnArrival) {
        if (runningOnArrival > maxConcurrent) {
            throw new Refusal(429, "Too many concurrent requests.");
        }
        if (quotas.isEmpty()) {
            return;
        }
        Instant now = clock.instant();
        Instant forgotten = now.minus(Collections.max(quotas.keySet()));
        admitted.removeIf(time -> !time.isAfter(forgotten));
        quotas.forEach(
                (period, most) -> {
                    if (admitted.stream().filter(now.minus(period)::isBefore).count() >= most) {
                        throw new Refusal(429, "The request quota has been exceeded.");
                    }
                });
        admitted.add(now);
    }

    /** Lets the report's time pass, and refuses it if it is too slow or too large. */
    void run(Body body, long rowCount, Connection connection) throws IOException {
        Cap time = runNanos;
        long nanos = fixedCost.plus(costPerRow.multipliedBy(rowCount)).toNanos();
        Cap size = bytes;
        Cap count = rows;
        Cap exceeded =
                rowCount > count.most
                        ? count
                        : size.most < Long.MAX_VALUE && body.length(size.most + 1) > size.most
                                ? size
                                : null;
        connection.pause(Duration.ofNanos(Math.min(nanos, time.most)));
        if (nanos > time.most) {
            throw time.refusal();
        }
        if (exceeded != null) {
            throw exceeded.refusal();
        }
    }
}
