package io.github.flinkworkday.connector.report;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;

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

    public RequestFailure(Reason reason, String whatHappened, @Nullable Duration retryAfter) {
        super(whatHappened, null, false, false);
        this.reason = reason;
        this.retryAfter = retryAfter;
    }

    public RequestFailure(Reason reason, String whatHappened) {
        this(reason, whatHappened, null);
    }
}
