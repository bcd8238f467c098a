package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

/** Why a read stopped. The message names the cause and the way out, and holds no secret. */
@PublicEvolving
public final class WorkdayException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What has to change before the read can succeed. */
    @PublicEvolving
    public enum Kind {
        /** An option is wrong, or does not fit the restored state. */
        SETTINGS,
        /** Workday refused the credentials. Trying them again may lock the account. */
        SIGN_IN,
        /** The report refused the request, or does not filter as the options say. */
        REPORT,
        /** A row does not fit the declared columns or key. */
        DATA,
        /** Too many rows seem to be gone. */
        DELETES,
        /** Nothing but time: Workday, the network or the disk may recover. */
        UNAVAILABLE
    }

    /** What of a row an error of the kind {@link Kind#DATA} is about. */
    @Internal
    public enum Subject {
        KEY,
        VALUE,
        OTHER
    }

    private final Kind kind;
    private final Subject subject;

    @Internal
    public WorkdayException(Kind kind, String message) {
        this(kind, Subject.OTHER, message);
    }

    WorkdayException(Kind kind, Subject subject, String message) {
        super(message);
        this.kind = kind;
        this.subject = subject;
    }

    @Internal
    public Subject getSubject() {
        return subject;
    }

    public Kind getKind() {
        return kind;
    }
}
