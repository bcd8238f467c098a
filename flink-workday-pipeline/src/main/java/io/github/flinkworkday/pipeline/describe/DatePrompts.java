package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.file.ReportNames;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The prompts that take dates, as the URL and the XSD show them, and what their names say. */
final class DatePrompts {
    private enum Role {
        START,
        END,
        AS_OF,
        UNKNOWN
    }

    /**
     * A start prompt, and the end that goes with it.
     *
     * @param certain whether the names leave no doubt that it is a range
     */
    record Bounds(String start, @Nullable String end, boolean certain) {}

    private record Word(Pattern pattern, Role role) {
        Word(String choices, Role role) {
            this(Pattern.compile("(?<![^_])(" + choices + ")(?![^_])"), role);
        }
    }

    private static final Word ONWARDS = new Word("from|since|after", Role.START);

    /** The first that matches decides, so End_Date_From is a start. */
    private static final List<Word> WORDS =
            List.of(
                    new Word("as_?of", Role.AS_OF),
                    ONWARDS,
                    new Word("to|until|through|thru|before", Role.END),
                    new Word("start(ing)?|begin(ning)?", Role.START),
                    new Word("end(ing)?", Role.END),
                    new Word("effective", Role.AS_OF));

    private final Map<String, Point> pasted = new LinkedHashMap<>();

    /** Those that the XSD lists, with whether each takes a time. */
    private final Map<String, Boolean> declared;

    private final Describer.Hints hints;
    private final ZoneId zone;

    DatePrompts(
            Map<String, String> parameters,
            Map<String, Boolean> declared,
            Describer.Hints hints,
            ZoneId zone) {
        this.declared = declared;
        this.hints = hints;
        this.zone = zone;
        parameters.forEach(
                (prompt, value) -> pointIn(value).ifPresent(point -> pasted.put(prompt, point)));
    }

    /** The prompts to which the URL gives a date. */
    List<String> pasted() {
        return List.copyOf(pasted.keySet());
    }

    Optional<LocalDate> dayOf(@Nullable String prompt) {
        return Optional.ofNullable(pasted.get(prompt)).map(point -> point.toDate(zone));
    }

    boolean isAsOf(String prompt) {
        return roleOf(prompt) == Role.AS_OF;
    }

    /** Empty if neither the XSD nor the URL tells. */
    Optional<Boolean> takesTimes(String prompt) {
        return declared.containsKey(prompt)
                ? Optional.of(declared.get(prompt))
                : Optional.ofNullable(pasted.get(prompt)).map(point -> !point.isDate());
    }

    /** The ranges that the URL fills in or the user names, or else all that the XSD lists. */
    List<Bounds> ranges() {
        List<Bounds> all = withRole(Role.START).stream().map(this::rangeFrom).toList();
        List<Bounds> used = all.stream().filter(this::isUsed).toList();
        if (!used.isEmpty()) {
            return used;
        }
        boolean unnamedPair =
                pasted.size() == 2 && withRole(Role.UNKNOWN).containsAll(pasted.keySet());
        if (!unnamedPair) {
            return all;
        }
        List<String> pair =
                pasted.keySet().stream()
                        .sorted(Comparator.comparing(prompt -> dayOf(prompt).orElseThrow()))
                        .toList();
        return List.of(new Bounds(pair.get(0), pair.get(1), false));
    }

    /** The days that the URL asks for. */
    Days asked(Bounds bounds) {
        return new Days(
                dayOf(bounds.start()).orElse(LocalDate.MIN),
                dayOf(bounds.end()).orElse(LocalDate.MAX));
    }

    /** The values that ask for some days. */
    Map<String, String> asking(Bounds bounds, Days days) {
        Map<String, String> values = new LinkedHashMap<>();
        values.put(
                bounds.start(),
                takesTimes(bounds.start()).orElse(false)
                        ? Point.of(days.first().atStartOfDay(zone).toInstant()).toPrompt(zone)
                        : days.first().toString());
        if (bounds.end() != null) {
            values.put(bounds.end(), endOfDay(bounds.end(), days.last()));
        }
        return values;
    }

    String endOfDay(String prompt, LocalDate day) {
        return takesTimes(prompt).orElse(false)
                ? Point.of(day.atTime(23, 59, 59).atZone(zone).toInstant()).toPrompt(zone)
                : day.toString();
    }

    /** A lone Period_Start_Date may choose the one period that starts on that day. */
    private Bounds rangeFrom(String start) {
        String end = endOf(start);
        boolean certain =
                end != null
                        || start.equals(hints.startPrompt())
                        || wordIn(start).filter(ONWARDS::equals).isPresent();
        return new Bounds(start, end, certain);
    }

    private boolean isUsed(Bounds bounds) {
        return bounds.start().equals(hints.startPrompt())
                || pasted.containsKey(bounds.start())
                || pasted.containsKey(bounds.end());
    }

    @Nullable
    private String endOf(String start) {
        List<String> starts = withRole(Role.START);
        List<String> ends = withRole(Role.END);
        if (hints.endPrompt() != null
                && (starts.size() == 1 || start.equals(hints.startPrompt()))) {
            return hints.endPrompt();
        }
        if (starts.size() == 1 && ends.size() == 1) {
            return ends.get(0);
        }
        return ends.stream().filter(end -> stem(end).equals(stem(start))).findFirst().orElse(null);
    }

    private List<String> withRole(Role role) {
        return Stream.of(
                        Stream.ofNullable(hints.startPrompt()),
                        Stream.ofNullable(hints.endPrompt()),
                        pasted.keySet().stream(),
                        declared.keySet().stream())
                .flatMap(prompts -> prompts)
                .distinct()
                .filter(prompt -> roleOf(prompt) == role)
                .toList();
    }

    private Role roleOf(String prompt) {
        if (prompt.equals(hints.startPrompt())) {
            return Role.START;
        }
        return prompt.equals(hints.endPrompt())
                ? Role.END
                : wordIn(prompt).map(Word::role).orElse(Role.UNKNOWN);
    }

    /** What the names of a start and its end have in common. */
    private static String stem(String prompt) {
        String name = ReportNames.snakeCase(prompt);
        return wordIn(prompt).map(word -> word.pattern().matcher(name).replaceAll("")).orElse(name);
    }

    private static Optional<Word> wordIn(String prompt) {
        String name = ReportNames.snakeCase(prompt);
        return WORDS.stream().filter(word -> word.pattern().matcher(name).find()).findFirst();
    }

    private Optional<Point> pointIn(String value) {
        try {
            // A URL's query turns the plus of an offset into a space.
            return Optional.of(Point.parse(value.replaceFirst(" (?=\\d\\d:\\d\\d$)", "+"), zone));
        } catch (DateTimeException notADate) {
            return Optional.empty();
        }
    }
}
