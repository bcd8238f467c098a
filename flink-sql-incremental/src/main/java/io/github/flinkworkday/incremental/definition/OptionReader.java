package io.github.flinkworkday.incremental.definition;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.TimeUtils;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Reads load options as people type them, and refuses those that nothing has asked for. */
@Internal
public final class OptionReader {
    final TableName table;
    private final Map<String, String> options;
    private final Set<String> asked = new TreeSet<>();

    public OptionReader(TableName table, Map<String, String> options) {
        this.table = table;
        this.options = new TreeMap<>(options);
    }

    Set<String> keys() {
        return options.keySet();
    }

    Optional<String> optional(String key) {
        asked.add(key);
        return Optional.ofNullable(options.get(key))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    Optional<String> optional(ConfigOption<?> option) {
        return optional(option.key());
    }

    String required(ConfigOption<?> option) {
        return optional(option).orElseThrow(() -> missing(option.key()));
    }

    IncrementalLoadException missing(String key) {
        return invalid(
                "The load of %s needs the option '%s'. It has: %s.",
                table, key, String.join(", ", options.keySet()));
    }

    Optional<Boolean> flag(ConfigOption<Boolean> option) {
        return choice(option, new Boolean[] {true, false});
    }

    /** Column names, without their quotes. */
    public List<String> names(ConfigOption<?> option) {
        List<String> names =
                list(optional(option).orElse("")).stream()
                        .map(Identifiers::unquote)
                        .collect(Collectors.toList());
        if (Set.copyOf(names).size() < names.size()) {
            throw invalid("'%s' of %s names a column twice.", option.key(), table);
        }
        return names;
    }

    /** A value that {@code parser} reads, or refuses with an {@link IllegalArgumentException}. */
    <T> Optional<T> parsed(ConfigOption<?> option, Function<String, T> parser, String expected) {
        return optional(option)
                .map(
                        text -> {
                            try {
                                return parser.apply(text);
                            } catch (IllegalArgumentException | ArithmeticException e) {
                                throw invalid(
                                        "'%s' of %s is '%s'. It must be %s.",
                                        option.key(), table, text, expected);
                            }
                        });
    }

    /** Flink would take a bare number for milliseconds, which no one means here. */
    public static Duration duration(String text) {
        Duration duration = TimeUtils.parseDuration(text);
        if (duration.isNegative() || text.chars().allMatch(Character::isDigit)) {
            throw new IllegalArgumentException();
        }
        return duration;
    }

    /** A table or view, as {@code name} in the loaded table's schema or as {@code schema.name}. */
    TableName relation(String text) {
        if (Identifiers.split(text, '.').size() > 2) {
            throw invalid(
                    "'%s' is not a table or view of this catalog, as name or schema.name. To load %s from a query, create a view for it.",
                    text, table);
        }
        return TableName.parse(text, table.schema());
    }

    /** One of the values, in any letter case and with a hyphen, underscore or space. */
    <T> Optional<T> choice(ConfigOption<?> option, T[] values) {
        List<String> words =
                Arrays.stream(values).map(OptionReader::spell).collect(Collectors.toList());
        String text = optional(option).orElse(null);
        if (text != null && !words.contains(spell(text))) {
            throw invalid(
                    "'%s' of %s is '%s'. It must be one of: %s.",
                    option.key(), table, text, String.join(", ", words));
        }
        return Optional.ofNullable(text).map(given -> values[words.indexOf(spell(given))]);
    }

    /** The parts between semicolons or commas, with their quotes. */
    public static List<String> list(String text) {
        List<String> parts = Identifiers.splitKeepingQuotes(text, ";,");
        parts.removeIf(String::isEmpty);
        return parts;
    }

    static String spell(Object value) {
        return value.toString().toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-");
    }

    void refuseTheRest(Object kind) {
        for (String key : options.keySet()) {
            if (!asked.contains(key)) {
                throw invalid(
                        "'%s' is not an option of a %s load such as %s. Its options are: %s.",
                        key, spell(kind), table, String.join(", ", asked));
            }
        }
    }
}
