package io.github.flinkworkday.pipeline.error;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** A failure whose message is written for the user: the cause, and the way out. */
@Internal
public final class ExplainedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ExitStatus status;

    public ExplainedException(ExitStatus status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** The arguments or the file are wrong. */
    public static ExplainedException wrongInput(String message) {
        return new ExplainedException(ExitStatus.WRONG_INPUT, message, null);
    }

    public static ExplainedException needsAPerson(String message) {
        return new ExplainedException(ExitStatus.NEEDS_A_PERSON, message, null);
    }

    public ExitStatus status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** The same failure, with the place where it happened in front. */
    public ExplainedException at(String place) {
        return new ExplainedException(status, place + ": " + getMessage(), this);
    }
}
