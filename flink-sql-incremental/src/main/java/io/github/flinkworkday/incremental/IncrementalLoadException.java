package io.github.flinkworkday.incremental;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

import javax.annotation.Nullable;

import java.util.Locale;
import java.util.Optional;

/** Every failure of this library. The message is written for the person who must act on it. */
@PublicEvolving
public final class IncrementalLoadException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What went wrong, for programs that must decide what to do next. */
    @PublicEvolving
    public enum Kind {
        /** A definition, an argument or the data breaks a rule. */
        INVALID,
        /** The rows no longer fit the table's columns, key or cursor. A full refresh helps. */
        SCHEMA_CHANGED,
        /** The commit would have deleted more than its guard allows. */
        TOO_MANY_DELETES,
        /** The warehouse or Flink refused the work. */
        FAILED,
        /** Another load or process holds a lock, or the log was edited during the load. */
        BUSY,
        /** The warehouse could not be reached, or went away. */
        UNREACHABLE;

        /** Whether the same call may succeed later, without anyone's help. */
        public boolean isTransient() {
            return this == BUSY || this == UNREACHABLE;
        }
    }

    private final Kind kind;

    @Internal
    public IncrementalLoadException(Kind kind, String message) {
        this(kind, message, null);
    }

    @Internal
    public IncrementalLoadException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** A failure of the kind {@link Kind#INVALID}, with a {@link String#format} message. */
    @Internal
    public static IncrementalLoadException invalid(String format, @Nullable Object... arguments) {
        return new IncrementalLoadException(
                Kind.INVALID, String.format(Locale.ROOT, format, arguments));
    }

    /** Finds this exception beneath the ones that Flink wraps it in. */
    public static Optional<IncrementalLoadException> findIn(Throwable failure) {
        for (Throwable at = failure; at != null; at = at.getCause()) {
            if (at instanceof IncrementalLoadException) {
                return Optional.of((IncrementalLoadException) at);
            }
        }
        return Optional.empty();
    }

    public Kind getKind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
