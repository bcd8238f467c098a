package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Secret;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.TimeUtils;

import javax.annotation.Nullable;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Options as the user typed them, read with errors that name the option and what it takes. */
@Internal
public final class OptionValues {
    private static final List<ConfigOption<?>> KNOWN = declaredOptions();
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final Map<String, String> values;

    /** Refuses a key that is no option. Its value may be a secret, and is never quoted. */
    OptionValues(Map<String, String> values) {
        this.values = values;
        for (String key : new TreeSet<>(values.keySet())) {
            if (!isKnown(key) && key.startsWith(WorkdayOptions.PARTITION_PREFIX)) {
                throw Errors.settings(
                        "%s is not an option of the Workday connector. A partition's options are 'partition.<column>.' and one of %s.",
                        Errors.quote(key), AxisOptions.SETTINGS);
            }
            if (!isKnown(key)) {
                List<String> keys =
                        KNOWN.stream().map(ConfigOption::key).collect(Collectors.toList());
                String hint = Errors.didYouMean(key, keys);
                throw Errors.settings(
                        "%s is not an option of the Workday connector.%s",
                        Errors.quote(key),
                        hint.isEmpty()
                                ? " A report's prompt is set as 'prompt.<alias>'. The options are "
                                        + keys
                                        + "."
                                : hint);
            }
            OptionText.check(key, values.getOrDefault(key, ""));
        }
    }

    public static List<ConfigOption<?>> known() {
        return KNOWN;
    }

    public static boolean isKnown(String key) {
        return (key.startsWith(WorkdayOptions.PROMPT_PREFIX)
                        && key.length() > WorkdayOptions.PROMPT_PREFIX.length())
                || AxisOptions.isKnown(key)
                || KNOWN.stream().anyMatch(option -> option.key().equals(key));
    }

    boolean has(ConfigOption<?> option) {
        return values.containsKey(option.key());
    }

    Set<String> keys() {
        return values.keySet();
    }

    /** The values of the keys with a prefix, by the rest of the key. */
    Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach(
                (key, value) -> {
                    if (key.startsWith(prefix)) {
                        found.put(key.substring(prefix.length()), value);
                    }
                });
        return found;
    }

    @Nullable
    String optional(ConfigOption<String> option) {
        return has(option) ? nonBlank(option).strip() : option.defaultValue();
    }

    String required(ConfigOption<String> option) {
        String value = optional(option);
        if (value == null) {
            throw Errors.settings("The option %s is missing.", option);
        }
        return value;
    }

    @Nullable
    Secret optionalSecret(ConfigOption<String> option) {
        return has(option) ? secret(option) : null;
    }

    Secret secret(ConfigOption<String> option) {
        required(option);
        return new Secret(OptionText.nameOf(option.key()), nonBlank(option));
    }

    List<String> list(ConfigOption<String> option, String separators) {
        List<String> items =
                has(option)
                        ? Arrays.stream(required(option).split("[" + separators + "]"))
                                .map(String::strip)
                                .filter(item -> !item.isEmpty())
                                .distinct()
                                .collect(Collectors.toList())
                        : List.of();
        if (has(option) && items.isEmpty()) {
            throw wrong(option, "a list with at least one entry");
        }
        return items;
    }

    int count(ConfigOption<Integer> option, int least) {
        String expected = "a whole number of at least " + least;
        int count = typed(option, expected);
        if (count < least) {
            throw wrong(option, expected);
        }
        return count;
    }

    <E extends Enum<E>> E choice(ConfigOption<E> option, Class<E> choices) {
        return typed(
                option,
                "one of " + Arrays.toString(choices.getEnumConstants()).toLowerCase(Locale.ROOT));
    }

    <T> T typed(ConfigOption<T> option, String expected) {
        try {
            return has(option)
                    ? Configuration.fromMap(Map.of(option.key(), nonBlank(option).strip()))
                            .get(option)
                    : option.defaultValue();
        } catch (IllegalArgumentException e) {
            throw wrong(option, expected);
        }
    }

    @Nullable
    Duration optionalDuration(ConfigOption<Duration> option) {
        return has(option) ? duration(option) : null;
    }

    Duration duration(ConfigOption<Duration> option) {
        return has(option) ? parseDuration(option, "") : option.defaultValue();
    }

    /** Null if the option holds the word, or nothing. */
    @Nullable
    Duration durationOr(String word, ConfigOption<String> option) {
        return !has(option) || required(option).equalsIgnoreCase(word)
                ? null
                : parseDuration(option, "'" + word + "', or ");
    }

    private Duration parseDuration(ConfigOption<?> option, String alternative) {
        String text = nonBlank(option).strip();
        boolean zeroAllowed =
                option == WorkdayOptions.CURSOR_LOOKBACK
                        || option == WorkdayOptions.HTTP_MAINTENANCE_TIMEOUT;
        String expected =
                alternative
                        + (zeroAllowed ? "a" : "a positive")
                        + " duration with its unit, such as '30 s', '15 min' or '3 d'";
        try {
            Duration duration = TimeUtils.parseDuration(text);
            // Flink would read a bare 3 as milliseconds, where the user means days.
            if (text.matches("0*[1-9]\\d*")
                    || duration.compareTo(LONGEST) > 0
                    || (duration.toMillis() <= 0 && !zeroAllowed)) {
                throw wrong(option, expected);
            }
            return duration;
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw wrong(option, expected);
        }
    }

    /** Refuses the options that mean nothing without the first. */
    void onlyWith(ConfigOption<?> needed, ConfigOption<?>... dependents) {
        for (ConfigOption<?> dependent : dependents) {
            if (has(dependent)) {
                requireFor(dependent, needed);
            }
        }
    }

    void requireFor(ConfigOption<?> dependent, ConfigOption<?> needed) {
        if (!has(needed)) {
            throw needs(dependent, needed);
        }
    }

    static WorkdayException needs(ConfigOption<?> dependent, ConfigOption<?> needed) {
        return Errors.settings("%s needs %s too.", dependent, needed);
    }

    void together(ConfigOption<?> one, ConfigOption<?> other) {
        onlyWith(one, other);
        onlyWith(other, one);
    }

    void exactlyOne(ConfigOption<?>... alternatives) {
        if (Stream.of(alternatives).filter(this::has).count() != 1) {
            throw Errors.settings(
                    "Set exactly one of %s.",
                    Stream.of(alternatives)
                            .map(option -> "'" + option.key() + "'")
                            .collect(Collectors.joining(", ")));
        }
    }

    WorkdayException wrong(ConfigOption<?> option, String expected) {
        return Errors.settings(
                "%s is %s, but must be %s.",
                option, Errors.quote(values.getOrDefault(option.key(), "")), expected);
    }

    private String nonBlank(ConfigOption<?> option) {
        String value = values.getOrDefault(option.key(), "");
        if (value.isBlank()) {
            throw Errors.settings("%s is empty. Give it a value, or remove it.", option);
        }
        return value;
    }

    private static List<ConfigOption<?>> declaredOptions() {
        List<ConfigOption<?>> options = new ArrayList<>();
        try {
            for (Field field : WorkdayOptions.class.getFields()) {
                if (field.getType() == ConfigOption.class) {
                    options.add((ConfigOption<?>) field.get(null));
                }
            }
        } catch (IllegalAccessException e) {
            throw new LinkageError("The fields are public", e);
        }
        return List.copyOf(options);
    }

    OptionValues without(Predicate<String> isDropped) {
        Map<String, String> rest = new HashMap<>(values);
        rest.keySet().removeIf(isDropped);
        return new OptionValues(rest);
    }
}
