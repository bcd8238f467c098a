package io.github.flinkworkday.simulator;

/** Ends a request with an error status and a message in Workday's manner. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String message) {
        super(status + ": " + message, null, false, false);
        this.status = status;
    }

    static Refusal validation(String message) {
        return new Refusal(400, "Validation error occurred. " + message);
    }

    Reply reply() {
        Reply reply = Reply.text(status, String.valueOf(getMessage()));
        return status == 401
                ? reply.withHeader("WWW-Authenticate", "Basic realm=\"Workday\"")
                : reply;
    }
}
