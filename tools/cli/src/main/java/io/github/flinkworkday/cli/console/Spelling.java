package io.github.flinkworkday.cli.console;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;

/** Guesses which name a misspelt one was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** A sentence, with a space in front, that names the nearest choice or else lists them. */
    public static String hint(String name, Collection<String> choices) {
        if (choices.isEmpty()) {
            return "";
        }
        return nearest(name, choices)
                .map(choice -> " Did you mean " + choice + "?")
                .orElseGet(
                        () ->
                                " The choices are "
                                        + choices.stream().limit(20).collect(joining(", "))
                                        + (choices.size() > 20 ? " and more." : "."));
    }

    public static Optional<String> nearest(String name, Collection<String> choices) {
        int tolerance = Math.max(2, name.length() / 3);
        return choices.stream()
                .filter(choice -> Math.abs(choice.length() - name.length()) <= tolerance)
                .min(Comparator.comparingInt(choice -> distance(name, choice)))
                .filter(choice -> distance(name, choice) <= tolerance);
    }

    /** Levenshtein's, ignoring letter case. */
    private static int distance(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 0; i < one.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < other.length(); j++) {
                int replaced = diagonal + (one.regionMatches(true, i, other, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
            }
        }
        return row[other.length()];
    }
}
