package io.github.flinkworkday.pipeline.error;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

import static java.util.stream.Collectors.joining;

/** Parts that many messages share. */
@Internal
public final class Wording {
    private static final int MOST_LISTED = 20;

    private Wording() {}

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
        return " The choices are " + some(listed) + ".";
    }

    /** The names with commas between, or the first of very many. */
    public static String some(Collection<String> names) {
        return names.stream().limit(MOST_LISTED).collect(joining(", "))
                + (names.size() > MOST_LISTED ? " and more" : "");
    }

    /** As in "1 row" and "1,200 rows". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** A clause on the rows that a table with this key does not keep. */
    public static String superseded(long rows, List<String> key) {
        return "%s superseded by a later version of the same %s"
                .formatted(
                        count(rows, "row") + (rows == 1 ? " is" : " are"), String.join(", ", key));
    }
}
