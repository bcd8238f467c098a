package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.DateSeries;
import io.github.flinkworkday.connector.update.expression.Expression;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code partition.<column>.*} and {@code split.*}. */
final class AxisOptions {
    static final List<String> SETTINGS =
            List.of(
                    "prompt",
                    "values",
                    "from",
                    "to",
                    "every",
                    "may-repeat",
                    "values-from",
                    "order-by",
                    "reread");

    private static final Pattern PARTITION_KEY =
            Pattern.compile(
                    Pattern.quote(WorkdayOptions.PARTITION_PREFIX)
                            + "(.+)\\.("
                            + String.join("|", SETTINGS)
                            + ")");
    private static final ConfigOption<String> SPLIT_VALUES_FROM = text("split.values-from");

    private AxisOptions() {}

    /** The partition columns in the order of their names, or the split prompt, or nothing. */
    static List<Axis> axes(OptionValues options) {
        List<Axis> axes =
                columns(options).stream()
                        .map(column -> partition(options, column))
                        .collect(Collectors.toList());
        if (options.has(WorkdayOptions.CURSOR_START_PROMPT)) {
            refuseCursor(options);
        }
        options.onlyWith(
                WorkdayOptions.SPLIT_PROMPT, WorkdayOptions.SPLIT_VALUES, SPLIT_VALUES_FROM);
        if (!options.has(WorkdayOptions.SPLIT_PROMPT)) {
            return axes;
        }
        if (!axes.isEmpty()) {
            throw Errors.settings(
                    "'split.prompt' does not go with partitions. Make that prompt one more partition column.");
        }
        if (options.has(SPLIT_VALUES_FROM)) {
            options.exactlyOne(WorkdayOptions.SPLIT_VALUES, SPLIT_VALUES_FROM);
        } else {
            options.onlyWith(WorkdayOptions.SPLIT_VALUES, WorkdayOptions.SPLIT_PROMPT);
        }
        return List.of(
                new Axis(
                        null,
                        options.required(WorkdayOptions.SPLIT_PROMPT),
                        options.list(WorkdayOptions.SPLIT_VALUES, ";"),
                        null,
                        options.optional(SPLIT_VALUES_FROM),
                        null,
                        Axis.ALL,
                        /* mayRepeat= */ false));
    }

    /** Stops a source with a cursor, if it has partitions too. */
    static void refuseCursor(OptionValues options) {
        if (!columns(options).isEmpty()) {
            throw Errors.settings(
                    "A report is read either in partitions or along a cursor, but here both are set. Remove 'partition.%s.prompt' and its options, or the cursor. A cursor's requests are cut by another prompt with 'split.prompt'.",
                    columns(options).first());
        }
    }

    static boolean isKnown(String key) {
        return key.equals(SPLIT_VALUES_FROM.key()) || PARTITION_KEY.matcher(key).matches();
    }

    /** The options that name the prompt of an axis. */
    static Stream<ConfigOption<String>> promptOptions(OptionValues options) {
        return Stream.concat(
                Stream.of(WorkdayOptions.SPLIT_PROMPT),
                columns(options).stream().map(column -> option(column, "prompt")));
    }

    /** Refuses what needs a destination to look values up in, or to remember partitions. */
    static void refuseThoseOfPipelines(OptionValues options) {
        List<ConfigOption<String>> refused = new ArrayList<>(List.of(SPLIT_VALUES_FROM));
        for (String column : columns(options)) {
            Stream.of("values-from", "order-by", "reread")
                    .forEach(setting -> refused.add(option(column, setting)));
        }
        for (ConfigOption<String> option : refused) {
            if (options.has(option)) {
                throw Errors.settings(
                        "%s works only in a pipeline file. Remove it: here the values are listed or are dates, and each update reads them all.",
                        option);
            }
        }
    }

    static SortedSet<String> columns(OptionValues options) {
        return options.keys().stream()
                .map(PARTITION_KEY::matcher)
                .filter(Matcher::matches)
                .map(key -> key.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Axis partition(OptionValues options, String column) {
        String prompt = options.required(option(column, "prompt"));
        ConfigOption<String> values = option(column, "values");
        ConfigOption<String> from = option(column, "from");
        ConfigOption<String> valuesFrom = option(column, "values-from");
        options.onlyWith(from, option(column, "to"));
        options.together(from, option(column, "every"));
        options.onlyWith(valuesFrom, option(column, "order-by"));
        options.exactlyOne(values, from, valuesFrom);
        DateSeries dates = options.has(from) ? dates(options, column) : null;
        ConfigOption<Boolean> mayRepeat =
                ConfigOptions.key(option(column, "may-repeat").key())
                        .booleanType()
                        .defaultValue(false);
        return new Axis(
                column,
                prompt,
                options.list(values, ";"),
                dates,
                options.optional(valuesFrom),
                options.optional(option(column, "order-by")),
                reread(options, option(column, "reread"), dates == null ? Axis.ALL : 1),
                options.typed(mayRepeat, "true or false"));
    }

    private static DateSeries dates(OptionValues options, String column) {
        ConfigOption<String> every = option(column, "every");
        DateSeries.Step step =
                Stream.of(DateSeries.Step.values())
                        .filter(known -> known.toString().equalsIgnoreCase(options.required(every)))
                        .findFirst()
                        .orElseThrow(
                                () ->
                                        options.wrong(
                                                every,
                                                "one of "
                                                        + Arrays.toString(
                                                                DateSeries.Step.values())));
        return new DateSeries(
                column,
                bound(options, option(column, "from")),
                bound(options, option(column, "to")),
                step,
                CursorOptions.zone(options));
    }

    private static Expression bound(OptionValues options, ConfigOption<String> option) {
        Expression bound =
                Expression.parse(
                        option.key(),
                        options.has(option) ? options.required(option) : "current_date()");
        if (bound.usesOffset()) {
            throw options.wrong(option, "free of current_offset(), since partitions have no mark");
        }
        return bound;
    }

    private static int reread(OptionValues options, ConfigOption<String> option, int standard) {
        String count = options.optional(option);
        if (count == null) {
            return standard;
        }
        if (count.equalsIgnoreCase("all")) {
            return Axis.ALL;
        }
        if (!count.matches("\\d{1,9}")) {
            throw options.wrong(option, "'all', or a whole number of at least 0");
        }
        return Integer.parseInt(count);
    }

    private static ConfigOption<String> option(String column, String setting) {
        return text(WorkdayOptions.PARTITION_PREFIX + column + "." + setting);
    }

    private static ConfigOption<String> text(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }
}
