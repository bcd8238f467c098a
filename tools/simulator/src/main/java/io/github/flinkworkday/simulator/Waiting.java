package io.github.flinkworkday.simulator;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waiting with a deadline, so that a test fails instead of hanging. */
final class Waiting {
    static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private Waiting() {}

    /** Waits on a monitor that the caller holds. */
    static void until(
            Object monitor, BooleanSupplier condition, Duration timeout, Supplier<String> failure) {
        long end = System.nanoTime() + timeout.toNanos();
        try {
            while (!condition.getAsBoolean()) {
                long left = end - System.nanoTime();
                if (left <= 0) {
                    throw new IllegalStateException(
                            "After " + timeout.toMillis() + " ms, " + failure.get());
                }
                TimeUnit.NANOSECONDS.timedWait(monitor, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while " + failure.get(), e);
        }
    }

    static void join(Thread thread) {
        try {
            thread.join(1000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
