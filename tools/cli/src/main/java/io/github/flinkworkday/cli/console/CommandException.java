package io.github.flinkworkday.cli.console;

import javax.annotation.Nullable;

/** A failure whose message is written for the user: the cause, and the way out. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ExitStatus status;

    public CommandException(ExitStatus status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** The arguments or the file are wrong. */
    public static CommandException wrongInput(String message) {
        return new CommandException(ExitStatus.WRONG_INPUT, message, null);
    }

    public static CommandException needsAPerson(String message) {
        return new CommandException(ExitStatus.NEEDS_A_PERSON, message, null);
    }

    public ExitStatus status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** The same failure, with the place where it happened in front. */
    public CommandException at(String place) {
        return new CommandException(status, place + ": " + getMessage(), this);
    }
}
