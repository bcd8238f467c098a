package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.connector.error.Errors;

import java.util.Collection;

import static java.util.stream.Collectors.joining;

/** Helps with a name that is none of the choices. */
public final class Spelling {
    private static final int MOST_LISTED = 20;

    private Spelling() {}

    /** A sentence, with a space in front, that names the nearest choice or else lists them. */
    public static String hint(String name, Collection<String> choices) {
        return hint(name, choices, choices);
    }

    /** The same, where only some of the choices are worth listing. */
    public static String hint(String name, Collection<String> choices, Collection<String> listed) {
        String guess = Errors.didYouMean(name, choices);
        if (!guess.isEmpty() || listed.isEmpty()) {
            return guess;
        }
        return " The choices are "
                + listed.stream().limit(MOST_LISTED).collect(joining(", "))
                + (listed.size() > MOST_LISTED ? " and more." : ".");
    }
}
