package io.github.flinkworkday.connector.error;

import org.apache.flink.configuration.ConfigOption;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A sentence of an error, kept apart from the options that it names until an interface words it. An
 * option is an argument, or stands in the format as its quoted key.
 */
final class Problem implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern OPTION = Pattern.compile("'([a-z.-]+)'");

    private final String format;
    private final Serializable[] arguments;

    Problem(String format, Object... arguments) {
        this.format = format;
        this.arguments =
                Arrays.stream(arguments).map(Problem::portable).toArray(Serializable[]::new);
    }

    String worded(Map<String, String> spellings) {
        String spelledFormat =
                OPTION.matcher(format)
                        .replaceAll(
                                option ->
                                        Matcher.quoteReplacement(
                                                spellings.getOrDefault(
                                                        option.group(1), option.group())));
        Object[] spelled =
                Arrays.stream(arguments)
                        .map(
                                each ->
                                        each instanceof OptionName
                                                ? ((OptionName) each).spelled(spellings)
                                                : each)
                        .toArray();
        return String.format(Locale.ROOT, spelledFormat, spelled);
    }

    /** The key of the first option among the arguments. */
    Optional<String> option() {
        return Arrays.stream(arguments)
                .filter(OptionName.class::isInstance)
                .map(name -> ((OptionName) name).key)
                .findFirst();
    }

    /** An error travels between processes, and must take along no more than its text shows. */
    private static Serializable portable(Object argument) {
        if (argument instanceof ConfigOption) {
            return OptionName.quoted(((ConfigOption<?>) argument).key());
        }
        return argument instanceof Number || argument instanceof OptionName
                ? (Serializable) argument
                : String.valueOf(argument);
    }
}
