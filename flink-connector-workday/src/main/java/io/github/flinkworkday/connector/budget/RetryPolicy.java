package io.github.flinkworkday.connector.budget;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.time.Duration;

/** How often and how patiently a request is repeated. */
@Internal
public final class RetryPolicy implements Serializable {
    private static final long serialVersionUID = 1L;

    final int maxRetries;
    final Duration backoff;
    final Duration maxBackoff;
    final Duration maxRetryAfter;
    final Duration maintenanceTimeout;

    public RetryPolicy(
            int maxRetries,
            Duration backoff,
            Duration maxBackoff,
            Duration maxRetryAfter,
            Duration maintenanceTimeout) {
        this.maxRetries = maxRetries;
        this.backoff = backoff;
        this.maxBackoff = maxBackoff;
        this.maxRetryAfter = maxRetryAfter;
        this.maintenanceTimeout = maintenanceTimeout;
    }
}
