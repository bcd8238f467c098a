package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.error.WorkdayException.Kind;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TimeUtils;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.Objects;
import java.util.Random;

import static java.util.Objects.requireNonNull;

/** The failures of one request so far, and what to do after the next. */
@Internal
public final class Attempts {
    private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);
    private static final int SERVER_ERRORS_BEFORE_HALVING = 3;

    /**
     * A second attempt gets past a request that hung. Further ones would only keep a slow report
     * running for hours.
     */
    private static final int ATTEMPTS_PAST_THE_TIMEOUT = 2;

    private final RetryPolicy policy;
    private final Random jitter;
    private int failures;
    private int serverErrors;
    private int timeouts;
    private int maintenancePages;
    private long maintenanceSince;
    @Nullable private String lastMessage;

    public Attempts(RetryPolicy policy, Random jitter) {
        this.policy = policy;
        this.jitter = jitter;
    }

    /** Repeats a request that is no window, and so can't be halved, in the calling thread. */
    public static <T> T repeat(RetryPolicy policy, String subject, Attempt<T> attempt) {
        Attempts attempts = new Attempts(policy, new Random());
        while (true) {
            try {
                return attempt.make();
            } catch (RequestFailure failure) {
                Duration delay = attempts.delayAfter(failure, subject, System.currentTimeMillis());
                LOG.warn(
                        "{}: {}. Asking again in {} ms.",
                        subject,
                        failure.getMessage(),
                        delay.toMillis());
                pause(delay);
            }
        }
    }

    /** Whether asking for less is the better answer to this failure. */
    public boolean callsForHalving(RequestFailure failure) {
        if (!failure.ofRows) {
            return false;
        }
        if (failure.retryAfter != null && failure.reason == Reason.SERVER_ERROR) {
            // A server that names a time is busy, whatever the window's size.
            return false;
        }
        return failure.reason == Reason.TOO_LARGE
                || failure.reason == Reason.TOO_SLOW
                || (failure.reason == Reason.SERVER_ERROR
                        && serverErrors + 1
                                >= Math.min(SERVER_ERRORS_BEFORE_HALVING, policy.maxRetries + 1));
    }

    /**
     * How long to wait before the next attempt.
     *
     * @throws WorkdayException if there is to be none
     */
    public Duration delayAfter(RequestFailure failure, String subject, long nowMillis) {
        try {
            return decide(failure, subject, nowMillis);
        } catch (WorkdayException end) {
            throw end.concerningTenant(
                    failure.reason == Reason.MAINTENANCE || failure.reason == Reason.THROTTLED);
        }
    }

    private Duration decide(RequestFailure failure, String subject, long nowMillis) {
        String message = requireNonNull(failure.getMessage());
        boolean repeated = Objects.equals(message, lastMessage);
        lastMessage = message;
        if (failure.reason == Reason.TOO_LARGE) {
            throw Errors.report("Cannot read %s, nor cut it smaller: %s.", subject, message)
                    .withRemedy(Remedy.CUT_REQUESTS);
        }
        if (failure.reason == Reason.MALFORMED && repeated) {
            throw Errors.report(
                    "Cannot read %s: %s. It came the same way twice, so check what serves the report.",
                    subject, message);
        }
        if (failure.reason == Reason.MAINTENANCE) {
            maintenanceSince = maintenancePages == 0 ? nowMillis : maintenanceSince;
            if (nowMillis - maintenanceSince >= policy.maintenanceTimeout.toMillis()) {
                throw Errors.of(
                        Kind.UNAVAILABLE,
                        "Cannot read %s: %s. Workday has seemed to be in maintenance for %s ('http.maintenance-timeout'). Try again later.",
                        subject,
                        message,
                        TimeUtils.formatWithHighestUnit(policy.maintenanceTimeout));
            }
            return backoff(++maintenancePages);
        }
        serverErrors += failure.reason == Reason.SERVER_ERROR ? 1 : 0;
        timeouts += failure.reason == Reason.TOO_SLOW ? 1 : 0;
        if (++failures > policy.maxRetries || timeouts >= ATTEMPTS_PAST_THE_TIMEOUT) {
            throw lastAttempt(failure, subject);
        }
        if (failure.retryAfter == null) {
            return backoff(failures);
        }
        if (failure.retryAfter.compareTo(policy.maxRetryAfter) > 0) {
            throw Errors.of(
                    Kind.UNAVAILABLE,
                    "Cannot read %s: %s. Workday asks to wait %d s, which is more than 'http.max-retry-after'. Try again then.",
                    subject,
                    message,
                    failure.retryAfter.toSeconds());
        }
        return failure.retryAfter;
    }

    private WorkdayException lastAttempt(RequestFailure failure, String subject) {
        WorkdayException error =
                Errors.of(
                        Kind.UNAVAILABLE,
                        "Cannot read %s after %d %s: %s.",
                        subject,
                        failures,
                        failures == 1 ? "attempt" : "attempts",
                        requireNonNull(failure.getMessage()));
        if (failure.reason == Reason.TOO_SLOW && failure.ofRows) {
            return error.withRemedy(Remedy.RAISE_TIMEOUT_OR_CUT_REQUESTS);
        }
        return failure.timeout == null
                ? error.withRemedy(Remedy.TRY_LATER)
                : Errors.of(
                        Kind.UNAVAILABLE,
                        "%s Try again later. If it lasts, check the host and the network, or raise '%s'.",
                        error.getProblem(),
                        failure.timeout);
    }

    private Duration backoff(int attempt) {
        double full =
                Math.min(
                        policy.maxBackoff.toMillis(),
                        policy.backoff.toMillis() * Math.pow(2, attempt - 1));
        return Duration.ofMillis(Math.round(full * (1 + jitter.nextDouble()) / 2));
    }

    /** Waits in the calling thread. */
    public static void pause(Duration delay) {
        try {
            Thread.sleep(delay.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Errors.of(Kind.UNAVAILABLE, "Interrupted while waiting to ask Workday again.");
        }
    }

    /** Makes the request once. */
    public interface Attempt<T> {
        T make() throws RequestFailure;
    }
}
