package io.github.flinkworkday.cli.bundle;

import io.github.flinkworkday.cli.console.CommandException;

/** A line of a file, for messages. */
public record Place(String file, int line) {
    public CommandException error(String message) {
        return CommandException.wrongInput(message).at(toString());
    }

    @Override
    public String toString() {
        return line > 0 ? file + ", line " + line : file;
    }
}
