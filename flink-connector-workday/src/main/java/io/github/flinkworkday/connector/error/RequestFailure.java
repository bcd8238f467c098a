package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TimeUtils;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.Locale;

/** A request that gave no report, and might if it were made again, later or smaller. */
@Internal
public final class RequestFailure extends Exception {
    private static final long serialVersionUID = 1L;

    /** What kind of remedy there is. */
    public enum Reason {
        /** The connection or the body broke, or the answer was no report. */
        BROKEN,
        /** The body arrived whole, but breaks the rules of its format. */
        MALFORMED,
        /** Overload, or a report that is too heavy: Workday does not say which. */
        SERVER_ERROR,
        TOO_LARGE,
        /** Past the time-out: too heavy, or merely hung. */
        TOO_SLOW,
        THROTTLED,
        MAINTENANCE
    }

    public final Reason reason;
    @Nullable public final Duration retryAfter;

    /** The option whose time ran out, if one did. */
    @Nullable public final String timeout;

    /** False for a token or a schema, which asking for fewer rows does not help. */
    public final boolean ofRows;

    public RequestFailure(Reason reason, String whatHappened, @Nullable Duration retryAfter) {
        this(reason, whatHappened, retryAfter, null, true);
    }

    public RequestFailure(Reason reason, String whatHappened) {
        this(reason, whatHappened, null);
    }

    private RequestFailure(
            Reason reason,
            String whatHappened,
            @Nullable Duration retryAfter,
            @Nullable String timeout,
            boolean ofRows) {
        super(whatHappened, null, false, false);
        this.reason = reason;
        this.retryAfter = retryAfter;
        this.timeout = timeout;
        this.ofRows = ofRows;
    }

    public static RequestFailure timedOut(
            Reason reason, String whatTook, String option, Duration limit) {
        String message =
                String.format(
                        Locale.ROOT,
                        "%s longer than '%s' (%s)",
                        whatTook,
                        option,
                        TimeUtils.formatWithHighestUnit(limit));
        return new RequestFailure(reason, message, null, option, true);
    }

    /** This failure, of a request for something other than rows. */
    public RequestFailure notOfRows(String prefix) {
        return new RequestFailure(reason, prefix + getMessage(), retryAfter, timeout, false);
    }
}
