package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.cursor.Window;
import io.github.flinkworkday.connector.cursor.WindowRequest;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.FieldTree;
import io.github.flinkworkday.connector.format.ReportFormat;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.host.Surroundings;
import io.github.flinkworkday.pipeline.read.InterruptibleInspector;
import io.github.flinkworkday.pipeline.settings.SignInDefaults;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Works out a report's columns, key, cursor and prompts from its URL, its XSD and one run of it.
 */
@Internal
public final class Describer {
    /** The options that concern the tenant, and not one report. */
    public static final Pattern OF_ACCESS =
            Pattern.compile("username|password|time-zone|(oauth|http)\\..*");

    /** The lookback that a new table starts with. */
    private static final String LOOKBACK = "7 d";

    private static final Pattern START_NAME =
            Pattern.compile("(?i)(.*[_-])?(start|from|begin|since)([_-].*)?");
    private static final Pattern END_NAME =
            Pattern.compile("(?i)(.*[_-])?(end|to|until|through|thru)([_-].*)?");

    /** What the user already knows. Null and empty are guessed. */
    public record Hints(
            List<String> key,
            @Nullable String cursor,
            @Nullable String startPrompt,
            @Nullable String endPrompt) {}

    private final String url;
    private final Hints hints;
    private final Instant now;
    private final Map<String, String> printed = new LinkedHashMap<>();
    private final Map<String, String> access = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    public Describer(
            String url, Map<String, String> options, Hints hints, Surroundings surroundings) {
        this.url = url.strip();
        this.hints = hints;
        this.now = surroundings.clock().instant();
        access.putAll(options);
        access.put("url", this.url);
        if (!SignInDefaults.addTo(access, surroundings)) {
            throw SignInDefaults.missing();
        }
        if (!options.containsKey("oauth.client-id")) {
            printed.put("username", "${env:" + SignInDefaults.USERNAME + "}");
            printed.put("password", "${env:" + SignInDefaults.PASSWORD + "}");
        }
        options.forEach(
                (key, value) -> {
                    boolean secret =
                            key.matches(".*(password|secret|token)")
                                    && !value.matches("\\$\\{(env|file):.*}");
                    printed.put(
                            key,
                            secret
                                    ? "${env:WORKDAY_"
                                            + key.toUpperCase(Locale.ROOT).replaceAll("\\W", "_")
                                            + "}"
                                    : value);
                });
    }

    public Description describe() {
        ReportTable bare = textTable(List.of("_"));
        UpdatePlan plan = UpdatePlan.next(bare.rules, Progress.NONE, now, Range.ALL);
        WindowRequest request =
                plan.request(
                        bare.rules,
                        new Window(Window.Purpose.ROWS, plan.ticks, plan.partitions.get(0)));
        try (InterruptibleInspector inspector = new InterruptibleInspector(bare.endpoint)) {
            Optional<ReportSchema> schema = inspector.schema();
            RowType columns =
                    schema.map(xsd -> xsd.columns(bare.format))
                            .orElseGet(() -> inspector.survey(request.prompts).asTextRow());
            if (columns.getFieldCount() == 0) {
                throw ExplainedException.needsAPerson(
                        "The report has neither an XSD nor a row, so its columns are unknown. Give its prompts values that find rows.");
            } else if (schema.isEmpty()) {
                notes.add("The report has no XSD. These columns are those of its rows, as text.");
                if (bare.format == ReportFormat.XML) {
                    notes.add(
                            "An instance is its descriptor here, without its ids. To keep them, add the id to the report as a field, or in Flink SQL declare the column as ROW<`descriptor` STRING, ids MAP<STRING, STRING>>.");
                }
            }
            List<String> scalars =
                    columns.getFields().stream()
                            .filter(field -> field.getType().getChildren().isEmpty())
                            .map(RowType.RowField::getName)
                            .toList();
            List<ColumnProfile> profiles =
                    scalars.stream().map(name -> new ColumnProfile(name, bare.rules.zone)).toList();
            try {
                if (!scalars.isEmpty()) {
                    inspector.read(
                            textTable(scalars),
                            request,
                            false,
                            row -> profile(row, profiles),
                            new FieldTree());
                }
            } catch (WorkdayException e) {
                if (e.getKind() != WorkdayException.Kind.REPORT) {
                    throw e;
                }
                notes.add(
                        "The report did not run, so nothing was guessed from its rows. "
                                + e.getMessage());
            }
            List<String> key = key(profiles);
            Description.Increments increments =
                    increments(
                            bare,
                            schema.map(ReportSchema::prompts).orElse(List.of()),
                            profiles,
                            key);
            if (increments != null) {
                printed.putIfAbsent("cursor.lookback", LOOKBACK);
            }
            Map<String, String> own = new LinkedHashMap<>(printed);
            own.keySet().removeIf(OF_ACCESS.asMatchPredicate());
            printed.keySet().removeAll(own.keySet());
            return new Description(
                    url,
                    withCursorType(columns, increments, profiles),
                    key,
                    increments,
                    printed,
                    own,
                    notes);
        }
    }

    private static void profile(RowData row, List<ColumnProfile> profiles) {
        for (int i = 0; i < profiles.size(); i++) {
            profiles.get(i).add(row.isNullAt(i) ? null : row.getString(i).toString());
        }
    }

    private ReportTable textTable(List<String> columns) {
        Map<String, String> options = new HashMap<>(access);
        options.keySet().removeIf(key -> key.matches("cursor\\..*|deletes\\..*|hash-.*"));
        return new ReportTable(
                options,
                new RowType(
                        columns.stream()
                                .map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE))
                                .toList()),
                List.of());
    }

    private List<String> key(List<ColumnProfile> profiles) {
        if (!hints.key().isEmpty()) {
            return hints.key().stream().map(name -> named("--key", name, profiles).name()).toList();
        }
        List<String> key =
                profiles.stream()
                        .filter(ColumnProfile::couldBeKey)
                        .map(ColumnProfile::name)
                        .limit(1)
                        .toList();
        key.forEach(
                name ->
                        notes.add(
                                "The key is a guess: "
                                        + name
                                        + " was unique in the rows read. Make sure that it always is."));
        return key;
    }

    @Nullable
    private Description.Increments increments(
            ReportTable table,
            List<String> declared,
            List<ColumnProfile> profiles,
            List<String> key) {
        Map<String, Point> pasted = pastedDates(table);
        List<String> byDate = List.copyOf(pasted.keySet());
        List<String> candidates =
                Stream.concat(byDate.stream(), declared.stream()).distinct().toList();
        String start =
                hints.startPrompt() != null
                        ? hints.startPrompt()
                        : only(candidates, START_NAME)
                                .orElse(byDate.size() == 2 ? byDate.get(0) : null);
        String end =
                hints.endPrompt() != null
                        ? hints.endPrompt()
                        : only(candidates, END_NAME)
                                .orElse(
                                        byDate.size() == 2 && byDate.get(0).equals(start)
                                                ? byDate.get(1)
                                                : null);
        ZoneId zone = table.rules.zone;
        Optional<LocalDate> first =
                Optional.ofNullable(pasted.get(start)).map(point -> point.toDate(zone));
        LocalDate last =
                Optional.ofNullable(pasted.get(end))
                        .map(point -> point.toDate(zone))
                        .orElse(LocalDate.MAX);
        List<ColumnProfile> cursors =
                hints.cursor() != null
                        ? List.of(named("--cursor", hints.cursor(), profiles))
                        : profiles.stream()
                                .filter(
                                        profile ->
                                                profile.hasOnlyDatesWithin(
                                                        first.orElse(LocalDate.MIN), last))
                                // Date prompts most often filter a date.
                                .sorted(Comparator.comparing(ColumnProfile::hasTimes))
                                .toList();
        if (start == null || key.isEmpty() || cursors.isEmpty()) {
            notes.add(
                    "This reads the whole report each time"
                            + (pasted.isEmpty() ? "" : ", for the dates in the URL")
                            + ". To read only what is new, pass "
                            + Stream.of(
                                            key.isEmpty() ? "--key" : "",
                                            cursors.isEmpty() ? "--cursor" : "",
                                            start == null ? "--start-prompt and --end-prompt" : "")
                                    .filter(option -> !option.isEmpty())
                                    .collect(joining(", "))
                            + " to describe.");
            return null;
        }
        ColumnProfile cursor = cursors.get(0);
        if (hints.cursor() == null) {
            notes.add(
                    "The cursor is a guess: "
                            + start
                            + " seems to filter "
                            + cursor.name()
                            + ". 'flink-workday check' tries that.");
        }
        byDate.stream()
                .filter(prompt -> !prompt.equals(start) && !prompt.equals(end))
                .forEach(
                        prompt ->
                                notes.add(
                                        prompt
                                                + " keeps the date that it has in the URL. If it ends the range, the table would stop growing: pass it as --end-prompt."));
        if (cursor.hasTimes()) {
            printed.putIfAbsent(
                    "cursor.prompt-type",
                    pasted.containsKey(start) && pasted.get(start).isDate() ? "date" : "date-time");
        }
        return new Description.Increments(
                cursor.name(),
                start,
                end,
                first.or(cursor::earliest).orElse(LocalDate.ofInstant(now, zone).withDayOfYear(1)));
    }

    /** The URL's parameters that are dates, earliest first. */
    private static Map<String, Point> pastedDates(ReportTable table) {
        List<Map.Entry<String, Point>> dates = new ArrayList<>();
        table.endpoint
                .url
                .decodedParameters()
                .forEach(
                        (prompt, value) -> {
                            try {
                                dates.add(Map.entry(prompt, Point.parse(value, table.rules.zone)));
                            } catch (DateTimeException notADate) {
                                LoggerFactory.getLogger(Describer.class)
                                        .debug("The prompt {} is no date.", prompt);
                            }
                        });
        dates.sort(Comparator.comparing(date -> date.getValue().toInstant(table.rules.zone)));
        Map<String, Point> sorted = new LinkedHashMap<>();
        dates.forEach(date -> sorted.put(date.getKey(), date.getValue()));
        return sorted;
    }

    private static RowType withCursorType(
            RowType columns,
            @Nullable Description.Increments increments,
            List<ColumnProfile> profiles) {
        return new RowType(
                columns.getFields().stream()
                        .map(
                                field -> {
                                    if (increments == null
                                            || !field.getName().equals(increments.cursor())
                                            || !(field.getType() instanceof VarCharType)) {
                                        return field;
                                    }
                                    return new RowType.RowField(
                                            field.getName(),
                                            named("--cursor", field.getName(), profiles).hasTimes()
                                                    ? new LocalZonedTimestampType(3)
                                                    : new DateType());
                                })
                        .toList());
    }

    private static Optional<String> only(List<String> prompts, Pattern name) {
        List<String> matching = prompts.stream().filter(name.asMatchPredicate()).toList();
        return matching.size() == 1 ? Optional.of(matching.get(0)) : Optional.empty();
    }

    private static ColumnProfile named(String option, String name, List<ColumnProfile> profiles) {
        return profiles.stream()
                .filter(profile -> profile.name().equalsIgnoreCase(name.strip()))
                .findFirst()
                .orElseThrow(
                        () ->
                                ExplainedException.wrongInput(
                                        option
                                                + " names "
                                                + name
                                                + ", which the report does not have."
                                                + Wording.hint(
                                                        name,
                                                        profiles.stream()
                                                                .map(ColumnProfile::name)
                                                                .toList())));
    }
}
