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
    private final @Nullable Remedy remedy;
    private final @Nullable String column;

    @Internal
    public IncrementalLoadException(Kind kind, String message) {
        this(kind, message, null);
    }

    @Internal
    public IncrementalLoadException(Kind kind, String message, @Nullable Throwable cause) {
        this(kind, message, cause, null, null);
    }

    private IncrementalLoadException(
            Kind kind,
            String problem,
            @Nullable Throwable cause,
            @Nullable Remedy remedy,
            @Nullable String column) {
        super(problem, cause);
        this.kind = kind;
        this.remedy = remedy;
        this.column = column;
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

    /** The problem, and then the way out. */
    @Override
    public String getMessage() {
        return remedy == null ? getProblem() : getProblem() + " " + remedy.sentence();
    }

    /** The message without the sentence of its {@link #getRemedy remedy}. */
    @Internal
    public String getProblem() {
        return String.valueOf(super.getMessage());
    }

    /** Null if there is none, or if the problem names one that suits every interface. */
    @Internal
    public @Nullable Remedy getRemedy() {
        return remedy;
    }

    /** The column at fault, if there is one. A field within it is written {@code column.field}. */
    @Internal
    public @Nullable String getColumn() {
        return column;
    }

    @Internal
    public IncrementalLoadException withRemedy(Remedy wayOut) {
        return new IncrementalLoadException(kind, getProblem(), getCause(), wayOut, column);
    }

    @Internal
    public IncrementalLoadException withColumn(String atFault) {
        return new IncrementalLoadException(kind, getProblem(), getCause(), remedy, atFault);
    }

    /** This failure in other words, with its kind, remedy and column. */
    @Internal
    public IncrementalLoadException reworded(String problem, @Nullable Throwable cause) {
        return new IncrementalLoadException(kind, problem, cause, remedy, column);
    }

    /** This failure, after a sentence that says what was being done. */
    @Internal
    public IncrementalLoadException after(String format, @Nullable Object... arguments) {
        return reworded(
                String.format(Locale.ROOT, format, arguments) + " " + getProblem(), getCause());
    }
}
