package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds a date or a period that came along when a report's link was copied. Sent every night, it
 * would keep the table from advancing.
 */
@Internal
public final class PastedValues {
    private static final int FAR_YEARS = 10;
    private static final Pattern DATE = Pattern.compile("(?s)\\d{4}-\\d\\d-\\d\\d.*");
    private static final Pattern NAMES_A_PERIOD =
            Pattern.compile(
                    "(?!(include|exclude|show|is)_)(.*_)?(year|period|quarter|month|week)(_.*)?");

    private final Map<String, String> pasted;
    private final ZonedDateTime now;
    private final List<LocalDate> fixed = new ArrayList<>();

    /** Today's values of the dates that are far ahead, or move with today. */
    private final List<LocalDate> openEnds = new ArrayList<>();

    /**
     * @param pasted the URL's parameters that nothing else in the file sets
     * @param typed the file's own dates, without those that bound the cursor
     */
    PastedValues(Map<String, String> pasted, List<CursorPrompts.Dated> typed, ZonedDateTime now) {
        this.pasted = pasted;
        this.now = now;
        pasted.values().forEach(value -> dayIn(value).ifPresent(this::addUnmoving));
        typed.forEach(this::addTyped);
    }

    /** Says which value stands still, and how to say what is meant. */
    Optional<String> question(String setting) {
        for (Map.Entry<String, String> parameter : pasted.entrySet()) {
            String prompt = parameter.getKey();
            Optional<LocalDate> day = dayIn(parameter.getValue());
            if (day.filter(this::holdsBack).isPresent()) {
                return Optional.of(
                        setting
                                + " always asks for %s=%s, so the table would never get past that day. Under workday_report_parameters.parameters, set %1$s to '{ current_date() }', or to %2$s if that is meant. For a series of dates, make it a partition."
                                        .formatted(prompt, parameter.getValue().strip()));
            } else if (day.isEmpty() && !parameter.getValue().isBlank() && namesAPeriod(prompt)) {
                return Optional.of(
                        setting
                                + " always asks for %s=%s, so the table would never get past that period. Make it a partition, or if that one is meant, set %1$s to %2$s under workday_report_parameters.parameters."
                                        .formatted(prompt, parameter.getValue().strip()));
            }
        }
        return Optional.empty();
    }

    /** A fixed date is harmless as the start of a range, so each needs an open end after it. */
    private boolean holdsBack(LocalDate day) {
        return !isFar(day) && openEnds.stream().filter(day::isBefore).count() < fixed.size();
    }

    private void addTyped(CursorPrompts.Dated date) {
        LocalDate today = date.at(now).toLocalDate();
        if (date.movesAfter(now)) {
            openEnds.add(today);
        } else {
            addUnmoving(today);
        }
    }

    private void addUnmoving(LocalDate day) {
        (isFar(day) ? openEnds : fixed).add(day);
    }

    private boolean isFar(LocalDate day) {
        return isFar(day, now.toLocalDate());
    }

    /** Whether a day is so far ahead that it stands for no end at all. */
    public static boolean isFar(LocalDate day, LocalDate today) {
        return !day.isBefore(today.plusYears(FAR_YEARS));
    }

    public static boolean namesAPeriod(String prompt) {
        return NAMES_A_PERIOD
                .matcher(ReportNames.snakeCase(prompt.replaceFirst("!.*", "")))
                .matches();
    }

    private static Optional<LocalDate> dayIn(String value) {
        try {
            return Optional.of(value.strip())
                    .filter(DATE.asMatchPredicate())
                    .map(text -> LocalDate.parse(text.substring(0, "yyyy-mm-dd".length())));
        } catch (DateTimeException notADate) {
            return Optional.empty();
        }
    }
}
