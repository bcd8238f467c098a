package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Place;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A report's options as they were typed, over those of its connection. A wrong value names its
 * line.
 */
final class OptionSettings {
    private static final String PROMPT = "prompt.";

    /** Options that pipelines have another way to say. */
    private static final Map<String, String> INSTEAD =
            Map.of(
                    "url",
                    "source_url",
                    "sequence-by",
                    "sequence_by under table_configuration",
                    "scan.poll-interval",
                    "run --every",
                    "cursor.rewind-to",
                    "the rewind command");

    /** Options that the connector does not have. */
    private static final List<String> OF_PIPELINES =
            List.of(
                    "bad-rows.max",
                    "child-views",
                    "columns.decimal",
                    "columns.ids",
                    "columns.naming",
                    "columns.on-new",
                    "on-bad-row",
                    "on-blank-value",
                    "deletes.mode",
                    SweepOptions.RANGE,
                    SweepOptions.INTERVAL,
                    SweepOptions.PURGED,
                    SweepOptions.KEEP_REMOVED,
                    "freshness",
                    "track-changes",
                    "changes-retention");

    /** An option with a name of the user's in its middle, which keeps its spelling. */
    private static final Pattern NAMED =
            Pattern.compile("(?is)(column|partition)\\.(.+)\\.([^.]+)");

    static final Pattern OF_ONE_FIELD = Pattern.compile("(?s)column\\.(.+)\\.(name|type)");

    private final Report report;
    final Map<String, Setting> ofConnection;
    final Map<String, Setting> own;
    final Map<String, Setting> all = new LinkedHashMap<>();

    OptionSettings(Report report) {
        this.report = report;
        this.own = known(report.options());
        this.ofConnection = known(report.connectionOptions());
        all.putAll(ofConnection);
        all.putAll(own);
    }

    Map<String, String> forConnector() {
        Map<String, String> values = new LinkedHashMap<>();
        withParameters().forEach((key, setting) -> values.put(key, setting.value()));
        values.keySet().removeIf(OptionSettings::isOfPipelines);
        values.put("url", report.url());
        // A connection's default concerns those of its reports that have a key.
        if (report.table().primaryKeys().isEmpty() && !own.containsKey("on-duplicate-key")) {
            values.remove("on-duplicate-key");
        }
        return values;
    }

    /**
     * Where each of the source's prompts is set: in its URL first, and then in the file's order.
     */
    Map<String, Setting> promptsOf(Specification source) {
        Map<String, Setting> prompts = new LinkedHashMap<>();
        source.pasted()
                .forEach(
                        (prompt, value) -> prompts.put(prompt, new Setting(value, report.place())));
        prompts.values().removeIf(setting -> !setting.value().contains("{"));
        withParameters()
                .forEach(
                        (key, setting) -> {
                            if (key.startsWith(PROMPT)) {
                                prompts.put(key.substring(PROMPT.length()), setting);
                            }
                        });
        return prompts;
    }

    /** Does a step of the connector's, whose refusal then names the line of the option at fault. */
    <T> T locating(Supplier<T> step) {
        try {
            return step.get();
        } catch (WorkdayException e) {
            Place place =
                    e.getOption()
                            .map(withParameters()::get)
                            .map(Setting::place)
                            .orElse(report.place());
            Map<String, String> aliases = new HashMap<>();
            report.parameters()
                    .keySet()
                    .forEach(prompt -> aliases.put(PROMPT + prompt, "'" + prompt + "'"));
            throw place.error(Remedies.messageOf(e, aliases));
        }
    }

    private Map<String, Setting> withParameters() {
        Map<String, Setting> settings = new LinkedHashMap<>(all);
        report.parameters().forEach((prompt, setting) -> settings.put(PROMPT + prompt, setting));
        return settings;
    }

    /** One of the choices, of which the first is the default. */
    String choice(String key, String... choices) {
        Setting setting = all.get(key);
        return setting == null
                ? choices[0]
                : Stream.of(choices)
                        .filter(
                                choice ->
                                        choice.equalsIgnoreCase(
                                                        setting.value().strip().replace('_', '-'))
                                                || choice.equalsIgnoreCase(setting.value().strip()))
                        .findFirst()
                        .orElseThrow(
                                () ->
                                        setting.place()
                                                .error(
                                                        "%s must be %s, not %s."
                                                                .formatted(
                                                                        key,
                                                                        String.join(
                                                                                " or ", choices),
                                                                        setting.value())));
    }

    Optional<Duration> duration(String key) {
        return Optional.ofNullable(all.get(key)).map(setting -> duration(key, setting));
    }

    static Duration duration(String key, Setting setting) {
        return Durations.parse(setting.value())
                .orElseThrow(() -> setting.place().error(key + " " + Durations.EXPECTED));
    }

    static OptionalInt count(String key, Map<String, Setting> settings) {
        Setting setting = settings.get(key);
        if (setting != null && !setting.value().strip().matches("\\+?0*[1-9]\\d{0,8}")) {
            throw setting.place()
                    .error(
                            "%s must be a whole number of at least 1, not %s."
                                    .formatted(key, setting.value()));
        }
        return setting == null
                ? OptionalInt.empty()
                : OptionalInt.of(Integer.parseInt(setting.value().strip()));
    }

    private static Map<String, Setting> known(Map<String, Setting> typed) {
        Map<String, Setting> settings = new LinkedHashMap<>();
        typed.forEach(
                (name, setting) -> {
                    String key = keyOf(name);
                    requireKnown(name, key, setting);
                    if (settings.put(key, setting) != null) {
                        throw setting.place().error(key + " is set twice.");
                    }
                });
        return settings;
    }

    private static void requireKnown(String name, String key, Setting setting) {
        Place place = setting.place();
        if (INSTEAD.containsKey(key)) {
            throw place.error(key + " is no option of a pipeline. Use " + INSTEAD.get(key) + ".");
        } else if (key.startsWith("column.")
                && !isOfPipelines(key)
                && NAMED.matcher(key).matches()) {
            throw place.error(
                    "Unknown option %s. A field takes column.<field>.name and column.<field>.type."
                            .formatted(name));
        } else if (!Specification.isOption(key) && !isOfPipelines(key)) {
            List<String> choices = new ArrayList<>(Specification.defaults().keySet());
            choices.addAll(OF_PIPELINES);
            throw place.error("Unknown option " + name + "." + Wording.hint(key, choices));
        } else if (setting.value().strip().matches("\\{\\{secrets/.*}}")) {
            throw place.error(
                    key
                            + " refers to a Databricks secret, which can't be looked up here. Write ${env:NAME} or ${file:PATH}.");
        }
    }

    private static boolean isOfPipelines(String key) {
        return OF_PIPELINES.contains(key) || OF_ONE_FIELD.matcher(key).matches();
    }

    private static String keyOf(String typed) {
        Matcher named = NAMED.matcher(typed);
        if (named.matches()) {
            return String.join(".", keyOf(named.group(1)), named.group(2), keyOf(named.group(3)));
        }
        return typed.startsWith(PROMPT) ? typed : typed.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
