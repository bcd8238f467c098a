package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.format.ReportSchema.PromptKind;
import io.github.flinkworkday.pipeline.file.ReportNames;

import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Proposes how to read a report, from its prompts and a sample of its rows. */
final class ShapeGuess {
    /** The lookback that a new table starts with. */
    private static final String LOOKBACK = "7 d";

    private static final Pattern START_NAME =
            Pattern.compile("(?i)(.*[_-])?(start|from|begin|since)([_-].*)?");
    private static final Pattern END_NAME =
            Pattern.compile("(?i)(.*[_-])?(end|to|until|through|thru)([_-].*)?");
    private static final Pattern AS_OF_NAME = Pattern.compile("(?i).*(effective|as.?of).*");
    private static final Pattern OF_CHANGES =
            Pattern.compile("(?i).*(chang|updat|modifi|entry.?moment).*");

    /** The options of the shape. Those that the user gave stay. */
    private final Map<String, String> options;

    private final List<String> notes;
    private final Map<String, PromptKind> declared;
    private final Map<String, Point> pasted;
    private final ReportTable table;
    private final ZoneId zone;
    private final LocalDate today;

    ShapeGuess(
            ReportTable table,
            Map<String, PromptKind> declared,
            Instant now,
            Map<String, String> options,
            List<String> notes) {
        this.table = table;
        this.declared = declared;
        this.options = options;
        this.notes = notes;
        this.zone = table.rules.zone;
        this.today = LocalDate.ofInstant(now, zone);
        this.pasted = pastedDates(table);
    }

    /**
     * Adds the options and notes of the shape that fits. Null unless that has a cursor.
     *
     * @param cursor the column that the user named, if any
     */
    @Nullable
    Description.Increments propose(
            Describer.Hints hints,
            @Nullable ColumnProfile cursor,
            List<ColumnProfile> profiles,
            boolean keyed) {
        List<String> byDate = List.copyOf(pasted.keySet());
        List<String> dated =
                Stream.concat(byDate.stream(), declared.keySet().stream().filter(this::takesDates))
                        .distinct()
                        .toList();
        List<String> pair =
                byDate.size() == 2 && byDate.stream().noneMatch(AS_OF_NAME.asMatchPredicate())
                        ? byDate
                        : List.of();
        String start =
                hints.startPrompt() != null
                        ? hints.startPrompt()
                        : only(dated, START_NAME).orElse(pair.isEmpty() ? null : pair.get(0));
        String end =
                hints.endPrompt() != null
                        ? hints.endPrompt()
                        : only(dated, END_NAME)
                                .orElse(
                                        pair.indexOf(start == null ? "" : start) == 0
                                                ? pair.get(1)
                                                : null);
        Optional<String> asOf =
                start == null && table.rules.axes.isEmpty()
                        ? only(dated, AS_OF_NAME)
                        : Optional.empty();
        asOf.ifPresent(this::partitionBy);
        Description.Increments increments =
                start == null ? null : increments(start, end, cursor, profiles, keyed);
        if (increments == null && asOf.isEmpty()) {
            notes.add(
                    "This reads the whole report each time. To read only what is new, pass %s to describe."
                            .formatted(
                                    start == null
                                            ? "--start-prompt and --end-prompt"
                                            : "--key or --cursor"));
            sketchPartitions();
        }
        byDate.stream()
                .filter(
                        prompt ->
                                !asOf.equals(Optional.of(prompt))
                                        && (increments == null
                                                || !(prompt.equals(start) || prompt.equals(end))))
                .forEach(
                        prompt ->
                                notes.add(
                                        prompt
                                                + " keeps the date that it has in the URL. If it ends the range or is an as-of date, the table never gets past that day: pass it as --end-prompt, or write {current_date()} in its place."));
        return increments;
    }

    @Nullable
    private Description.Increments increments(
            String start,
            @Nullable String end,
            @Nullable ColumnProfile named,
            List<ColumnProfile> profiles,
            boolean keyed) {
        Optional<LocalDate> first = dayOf(start);
        LocalDate last = dayOf(end).orElse(LocalDate.MAX);
        boolean ofChanges = OF_CHANGES.matcher(start).matches();
        // Dates are preferred to times. A prompt that is named for changes needs a column that is
        // too.
        Optional<ColumnProfile> cursor =
                Optional.ofNullable(named)
                        .or(
                                () ->
                                        profiles.stream()
                                                .filter(
                                                        profile ->
                                                                profile.hasOnlyDatesWithin(
                                                                                first.orElse(
                                                                                        LocalDate
                                                                                                .MIN),
                                                                                last)
                                                                        && (!ofChanges
                                                                                || OF_CHANGES
                                                                                        .matcher(
                                                                                                profile
                                                                                                        .name())
                                                                                        .matches()))
                                                .min(
                                                        Comparator.comparing(
                                                                ColumnProfile::hasTimes)));
        boolean takesTimes =
                declared.containsKey(start)
                        ? declared.get(start) == PromptKind.DATE_TIME
                        : pasted.containsKey(start)
                                ? !pasted.get(start).isDate()
                                : cursor.filter(ColumnProfile::hasTimes).isPresent();
        if (cursor.isEmpty() && !keyed) {
            return null;
        }
        if (takesTimes || cursor.filter(ColumnProfile::hasTimes).isPresent()) {
            options.putIfAbsent("cursor.prompt-type", takesTimes ? "date-time" : "date");
        }
        if (cursor.isEmpty()) {
            notes.add(
                    "No column seems to show what %s filters, so the mark is the end of each range asked. The first date must lie before every row's last change. If a column does show it, pass --cursor."
                            .formatted(start));
            return new Description.Increments(
                    null,
                    start,
                    end,
                    first.filter(day -> !ofChanges).orElse(LocalDate.of(2000, 1, 1)));
        }
        if (named == null) {
            notes.add(
                    "The cursor is a guess: %s seems to filter %s. 'flink-workday check' tries that."
                            .formatted(start, cursor.get().name()));
        }
        if (!keyed) {
            notes.add(
                    "No column looks like a key, so in a pipeline each update replaces the range that it reads. If there is a key, pass --key.");
        }
        options.putIfAbsent("cursor.lookback", LOOKBACK);
        return new Description.Increments(
                cursor.get().name(),
                start,
                end,
                first.or(cursor.get()::earliest).orElse(today.withDayOfYear(1)));
    }

    private void partitionBy(String prompt) {
        LocalDate lastYearsEnd = today.withDayOfYear(1).minusDays(1);
        options.put("partition.as_of.prompt", prompt);
        options.put(
                "partition.as_of.from",
                dayOf(prompt)
                        .filter(lastYearsEnd::isAfter)
                        .orElse(lastYearsEnd)
                        .with(TemporalAdjusters.lastDayOfMonth())
                        .toString());
        options.put("partition.as_of.every", "month-end");
        notes.add(
                "%s is an as-of date, so the table gets the report as of each month's end. For today's rows alone, replace the partition options by prompt.%1$s, set to { current_date() }."
                        .formatted(prompt));
    }

    /** Which values an instance prompt takes can't be learnt from this report. */
    private void sketchPartitions() {
        declared.forEach(
                (prompt, kind) -> {
                    if (kind == PromptKind.INSTANCE && table.rules.axes.isEmpty()) {
                        notes.add(
                                "To ask for one %1$s at a time, and keep what is closed, set the options partition.%2$s.prompt: %1$s!WID and partition.%2$s.values, or in a pipeline partition.%2$s.values-from: SCHEMA.TABLE.COLUMN."
                                        .formatted(prompt, ReportNames.snakeCase(prompt) + "_wid"));
                    }
                });
    }

    private boolean takesDates(String prompt) {
        return declared.get(prompt) == PromptKind.DATE
                || declared.get(prompt) == PromptKind.DATE_TIME;
    }

    private Optional<LocalDate> dayOf(@Nullable String prompt) {
        return Optional.ofNullable(pasted.get(prompt)).map(point -> point.toDate(zone));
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
                                LoggerFactory.getLogger(ShapeGuess.class)
                                        .debug("The prompt {} is no date.", prompt);
                            }
                        });
        dates.sort(Comparator.comparing(date -> date.getValue().toInstant(table.rules.zone)));
        Map<String, Point> sorted = new LinkedHashMap<>();
        dates.forEach(date -> sorted.put(date.getKey(), date.getValue()));
        return sorted;
    }

    private static Optional<String> only(List<String> prompts, Pattern name) {
        List<String> matching = prompts.stream().filter(name.asMatchPredicate()).toList();
        return matching.size() == 1 ? Optional.of(matching.get(0)) : Optional.empty();
    }
}
