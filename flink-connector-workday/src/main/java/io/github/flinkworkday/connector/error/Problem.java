package io.github.flinkworkday.connector.error;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** What went wrong, kept apart from the options that it names until an interface words it. */
final class Problem implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String format;
    private final Serializable[] arguments;

    Problem(String format, Object... arguments) {
        this.format = format;
        this.arguments =
                Arrays.stream(arguments).map(Problem::portable).toArray(Serializable[]::new);
    }

    String worded(Map<String, String> spellings) {
        Object[] spelled =
                Arrays.stream(arguments)
                        .map(
                                each ->
                                        each instanceof OptionName
                                                ? ((OptionName) each).spelled(spellings)
                                                : each)
                        .toArray();
        return String.format(Locale.ROOT, format, spelled);
    }

    /** An error travels between processes, and must take along no more than its text shows. */
    private static Serializable portable(Object argument) {
        return argument instanceof Number || argument instanceof OptionName
                ? (Serializable) argument
                : String.valueOf(argument);
    }
}
