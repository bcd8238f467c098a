package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** Turns what a pipeline file says about a report into the connector's options. */
@Internal
public final class ReportOptions {

    private static final String START_PROMPT = "cursor.start-prompt";
    private static final String END_PROMPT = "cursor.end-prompt";
    private static final String PROMPT = OptionSettings.PROMPT;
    private static final Pattern FOR_CURSORS =
            Pattern.compile("cursor\\..*|deletes\\.sweep-.*|deletes\\.purged|scan\\.window-size");

    private static final int DEFAULT_MOST_BAD_ROWS = 100;
    private static final String ROLLING_SNAPSHOT =
            "%s moves with today, so as a snapshot the table would lose each row as it ages. Under workday_report_parameters, set incremental: true to keep such rows, or incremental: false if that is meant.";

    private final OptionSettings typed;
    private final Map<String, String> values;
    private final boolean signsIn;
    private final Specification specification;
    @Nullable private final Duration freshness;
    private final boolean softDeletes;
    @Nullable private final Duration changesRetention;
    private final ColumnSettings columns;
    private final List<Axis> axes;
    private final Shape.Kind shape;
    private final int mostBadRows;
    private final boolean skipsBlankValues;
    @Nullable private final String question;
    private final SweepOptions sweeps;

    ReportOptions(Report report, Surroundings surroundings, Period period) {
        typed = new OptionSettings(report);
        Map<String, Setting> own = typed.own;
        Map<String, Setting> settings = typed.all;
        softDeletes = typed.choice("deletes.mode", "hard", "soft").equals("soft");
        freshness = typed.duration("freshness").orElse(null);
        Duration retention =
                typed.duration("changes-retention")
                        .orElse(TableDefinition.DEFAULT_CHANGES_RETENTION);
        changesRetention =
                typed.choice("track-changes", "false", "true").equals("true") ? retention : null;
        columns = ColumnSettings.of(report, typed);
        int most = count("bad-rows.max").orElse(DEFAULT_MOST_BAD_ROWS);
        mostBadRows = typed.choice("on-bad-row", "fail", "set-aside").equals("fail") ? 0 : most;
        skipsBlankValues = typed.choice("on-blank-value", "fail", "skip").equals("skip");
        values = typed.forConnector();
        values.put("url", report.url());
        signsIn = SignInDefaults.addTo(values, surroundings);
        Specification typedOnly = parse(report);
        Map<String, String> inUrl = typedOnly.pasted();
        Map<String, Setting> prompts = promptsOf(report, inUrl, settings);
        prompts.forEach(
                (prompt, setting) -> {
                    // To say that the URL's value is meant is no change of the table's definition.
                    if (setting.value().contains("{")
                            || !setting.value().equals(inUrl.get(prompt))) {
                        values.put(PROMPT + prompt, setting.value());
                    }
                });

        axes = typedOnly.axes;
        boolean hasCursorColumn =
                !report.table().sequenceBy().isEmpty() || values.containsKey("cursor.column");
        ZoneId zone = typed.zone();
        ZonedDateTime now = period.now(surroundings.clock(), zone).atZone(zone);
        Optional<CursorPrompts> bounds =
                values.containsKey(START_PROMPT)
                        ? Optional.of(
                                new CursorPrompts(values.get(START_PROMPT), values.get(END_PROMPT)))
                        : CursorPrompts.among(
                                prompts,
                                report,
                                hasCursorColumn && partitionColumns().isEmpty(),
                                now);
        if (bounds.isPresent()) {
            shape = hasCursorColumn ? Shape.Kind.BY_COLUMN : Shape.Kind.BY_HIDDEN_CURSOR;
            requireKeyOrCursorColumn(report);
            bind("start", bounds.get().start(), prompts);
            bind("end", bounds.get().end(), prompts);
        } else {
            shape = partitionColumns().isEmpty() ? Shape.Kind.SNAPSHOT : Shape.Kind.PARTITIONED;
            dropCursorOptions(own);
        }
        if (report.table().primaryKeys().isEmpty() && !own.containsKey("on-duplicate-key")) {
            values.remove("on-duplicate-key");
        }
        if (shape == Shape.Kind.BY_HIDDEN_CURSOR) {
            // The mark comes from this clock, and the stamps on rows from Workday's.
            values.putIfAbsent("cursor.lookback", "1 d");
        }
        sweeps = SweepOptions.of(typed, shape);
        specification = parse(report);
        Optional<String> rollingStart =
                bounds.isEmpty() && report.table().incremental() == null
                        ? CursorPrompts.rollingStart(prompts, now)
                        : Optional.empty();
        question =
                rollingStart
                        .map(ROLLING_SNAPSHOT::formatted)
                        .or(() -> frozenValue(report, prompts, now))
                        .orElse(null);
    }

    /** The paths that hash-columns names, as they were typed. */
    public List<String> hashedPaths() {
        return list("hash-columns");
    }

    public List<String> list(String key) {
        return get(key).stream()
                .flatMap(list -> Arrays.stream(list.split("[;,]")))
                .map(String::strip)
                .filter(path -> !path.isEmpty())
                .toList();
    }

    /** Equal for reports that sign in alike. It holds secrets, so it is for comparing only. */
    public Object account() {
        Map<String, String> account = new HashMap<>(values);
        account.keySet().removeIf(key -> !key.matches("username|password|oauth\\..*"));
        return account;
    }

    /** The options that name columns wait for the report's schema. */
    public Specification specification() {
        return specification;
    }

    public ZoneId zone() {
        return typed.zone();
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    Shape.Kind shape() {
        return shape;
    }

    public boolean softDeletes() {
        return softDeletes;
    }

    /** How long old rows are kept, if changes are tracked. */
    public Optional<Duration> changesRetention() {
        return Optional.ofNullable(changesRetention);
    }

    public ColumnSettings columns() {
        return columns;
    }

    /** The prompts that are asked one value at a time. */
    public List<Axis> axes() {
        return axes;
    }

    public List<String> partitionColumns() {
        return axes.stream().map(axis -> axis.column).filter(Objects::nonNull).toList();
    }

    /** How many rows an update may set aside; 0 if the first stops it. */
    public int mostBadRows() {
        return mostBadRows;
    }

    /** Whether a row of a list for prompts may lack its value. */
    public boolean skipsBlankValues() {
        return skipsBlankValues;
    }

    /** How old the last success may be before the table is stale. */
    public Optional<Duration> freshness() {
        return Optional.ofNullable(freshness);
    }

    /** The origin, and the tenant's name if the URL shows one. */
    public String tenant() {
        return specification.tenant();
    }

    public OptionalInt count(String key) {
        return OptionSettings.count(key, typed.all);
    }

    public OptionalInt countOfConnection(String key) {
        return OptionSettings.count(key, typed.ofConnection);
    }

    void requireSignIn() {
        if (!signsIn) {
            throw SignInDefaults.missing();
        }
    }

    /** What the file leaves open, although one of the answers would give a wrong table. */
    public Optional<String> openQuestion() {
        return Optional.ofNullable(question);
    }

    public SweepOptions sweeps() {
        return sweeps;
    }

    private Map<String, Setting> promptsOf(
            Report report, Map<String, String> inUrl, Map<String, Setting> settings) {
        Map<String, Setting> prompts = new LinkedHashMap<>();
        inUrl.forEach(
                (prompt, value) -> {
                    if (value.contains("{")) {
                        prompts.put(prompt, new Setting(value, report.place()));
                    }
                });
        settings.forEach(
                (key, setting) -> {
                    if (key.startsWith(PROMPT)) {
                        prompts.put(key.substring(PROMPT.length()), setting);
                    }
                });
        prompts.putAll(report.parameters());
        return prompts;
    }

    private Optional<String> frozenValue(
            Report report, Map<String, Setting> prompts, ZonedDateTime now) {
        Map<String, String> pasted = specification.sentAsPasted();
        pasted.keySet().removeAll(prompts.keySet());

        Map<String, Setting> others = new LinkedHashMap<>(prompts);
        others.remove(values.get(START_PROMPT));
        others.remove(values.get(END_PROMPT));
        return report.isOneOff()
                ? Optional.empty()
                : new PastedValues(pasted, others, now).question();
    }

    private void requireKeyOrCursorColumn(Report report) {
        if (shape == Shape.Kind.BY_HIDDEN_CURSOR && report.table().primaryKeys().isEmpty()) {
            throw report.place()
                    .error(
                            "An incremental report needs primary_keys, or in sequence_by the date column that its prompts filter. With neither, a row that is read again can't be told from a new one.");
        }
    }

    private Specification parse(Report report) {
        try {
            return new Specification(values);
        } catch (WorkdayException e) {
            throw report.place().error(Remedies.messageOf(e));
        }
    }

    private void bind(String side, @Nullable String prompt, Map<String, Setting> prompts) {
        if (prompt == null) {
            return;
        }
        values.put("cursor." + side + "-prompt", prompt);
        Setting setting = prompts.get(prompt);
        if (setting != null) {
            Expression value =
                    CursorPrompts.expression(prompt, setting)
                            .orElseThrow(
                                    () ->
                                            setting.place()
                                                    .error(
                                                            prompt
                                                                    + " bounds the cursor, so it must be a date or an expression in braces."));
            values.remove(PROMPT + prompt);
            if (values.put("cursor." + side, value.toString()) != null) {
                throw setting.place()
                        .error(
                                prompt
                                        + " is set both here and by the option cursor."
                                        + side
                                        + ". Remove one of the two.");
            }
        }
    }

    /**
     * A connection's defaults for cursors don't concern its snapshots; a report's own are a
     * mistake.
     */
    private void dropCursorOptions(Map<String, Setting> own) {
        String instead =
                shape == Shape.Kind.PARTITIONED
                        ? "has partitions. Remove it."
                        : "is a snapshot: none of its parameters uses current_offset().";
        own.forEach(
                (key, setting) -> {
                    boolean isForPartitions =
                            shape == Shape.Kind.PARTITIONED && key.equals(SweepOptions.RANGE);
                    if (FOR_CURSORS.matcher(key).matches() && !isForPartitions) {
                        throw setting.place()
                                .error(
                                        "%s is for incremental reports, and this one %s"
                                                .formatted(key, instead));
                    }
                });
        values.keySet().removeIf(key -> FOR_CURSORS.matcher(key).matches());
    }
}
