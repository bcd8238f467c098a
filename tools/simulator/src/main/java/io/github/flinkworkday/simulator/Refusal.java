package io.github.flinkworkday.simulator;

import java.util.Map;

/** Ends a request with an error status and a message in Workday's manner. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String reason;

    Refusal(int status, String message) {
        super(status + ": " + message, null, false, false);
        this.status = status;
        this.reason = message;
    }

    static Refusal validation(String message) {
        return new Refusal(400, "Validation error occurred. " + message);
    }

    /** A query that WQL does not take. */
    static Refusal invalidQuery(String message) {
        return new Refusal(400, message);
    }

    Reply wqlReply() {
        return Reply.wqlError(status, Map.of("error", reason));
    }

    Reply reply() {
        Reply reply = Reply.text(status, String.valueOf(getMessage()));
        return status == 401
                ? reply.withHeader("WWW-Authenticate", "Basic realm=\"Workday\"")
                : reply;
    }
}
