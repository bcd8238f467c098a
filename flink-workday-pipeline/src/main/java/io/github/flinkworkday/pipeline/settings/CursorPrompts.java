package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * The two prompts that bound an incremental update. A pipeline file doesn't say which they are, so
 * they are told by their values.
 */
record CursorPrompts(String start, @Nullable String end) {
    /** A lone expression, perhaps with the offset that Workday's own URLs put after a date. */
    private static final Pattern BRACED = Pattern.compile("\\{([^{}]*)}(?:[+-]\\d\\d:\\d\\d)?");

    private record Dated(String prompt, Expression value) {
        ZonedDateTime at(ZonedDateTime now) {
            return valueAt(value, now);
        }
    }

    /** With the mark at that day. */
    static ZonedDateTime valueAt(Expression value, ZonedDateTime now) {
        ZoneId zone = now.getZone();
        Point point = value.evaluate(now.toInstant(), zone, Point.of(now.toLocalDate()));
        return point == null ? now : point.toInstant(zone).atZone(zone);
    }

    /** Empty for a snapshot. */
    static Optional<CursorPrompts> among(
            Map<String, Setting> prompts,
            Report report,
            boolean hasCursorColumn,
            ZonedDateTime now) {
        List<Dated> dated = new ArrayList<>();
        prompts.forEach(
                (prompt, setting) ->
                        expression(prompt, setting)
                                .ifPresent(value -> dated.add(new Dated(prompt, value))));
        // Of two on one day, the start is the one that will be earlier from now on.
        dated.sort(
                Comparator.comparing((Dated each) -> !each.value().usesOffset())
                        .thenComparing(each -> each.at(now).toLocalDate())
                        .thenComparing(each -> each.at(now.plusYears(1))));
        boolean followsMark = !dated.isEmpty() && dated.get(0).value().usesOffset();
        Boolean declared = report.table().incremental();
        if (Boolean.FALSE.equals(declared)) {
            if (followsMark) {
                throw report.place()
                        .error(
                                dated.get(0).prompt()
                                        + " uses current_offset(), but incremental is false. Remove one of the two.");
            }
            return Optional.empty();
        } else if (declared == null
                && !followsMark
                && !(hasCursorColumn && formsRange(dated, now))) {
            return Optional.empty();
        } else if (dated.isEmpty()) {
            throw report.place()
                    .error(
                            "incremental is true, but no parameter is a date. Set the report's start prompt to"
                                    + " { coalesce(current_offset(), date(\"2025-01-01\")) }.");
        } else if (dated.size() > 2) {
            throw report.place()
                    .error(
                            "Several parameters are dates ("
                                    + dated.stream().map(Dated::prompt).collect(joining(", "))
                                    + "). Name those that bound the cursor under options, as cursor.start-prompt and cursor.end-prompt.");
        }
        return Optional.of(
                new CursorPrompts(
                        dated.get(0).prompt(), dated.size() == 2 ? dated.get(1).prompt() : null));
    }

    /**
     * A lone date that trails today is the start of a rolling window. Taken for a snapshot, it
     * would delete each row as it ages; a lone fixed date, or today, is an "as of".
     */
    private static boolean formsRange(List<Dated> dated, ZonedDateTime now) {
        if (dated.size() != 1) {
            return dated.size() > 1;
        }
        Dated only = dated.get(0);
        // Judged at midnight, so that the answer is the same at every hour.
        ZonedDateTime midnight = now.truncatedTo(ChronoUnit.DAYS);
        return only.at(midnight).isBefore(midnight)
                && !only.at(midnight).equals(only.at(midnight.plusYears(1)));
    }

    /**
     * A prompt of a snapshot that follows today as a start does, so that rows leave the report as
     * they age.
     */
    static Optional<String> rollingStart(Map<String, Setting> prompts, ZonedDateTime now) {
        List<Dated> dated = new ArrayList<>();
        prompts.forEach(
                (prompt, setting) ->
                        expressionWithin(prompt, setting)
                                .ifPresent(expression -> dated.add(new Dated(prompt, expression))));
        return dated.stream()
                .min(Comparator.comparing(each -> each.at(now.plusYears(1))))
                .filter(
                        start ->
                                formsRange(dated, now)
                                        && !start.at(now).equals(start.at(now.plusYears(1))))
                .map(Dated::prompt);
    }

    /**
     * Also finds one within a text, as in <code>{ date_sub(current_date(), 7) }T00:00:00</code>.
     */
    static Optional<Expression> expressionWithin(String prompt, Setting setting) {
        String value =
                BRACED.matcher(setting.value().replace("{{", ""))
                        .results()
                        .map(MatchResult::group)
                        .findFirst()
                        .orElse(setting.value());
        return expression(prompt, new Setting(value, setting.place()));
    }

    /** A prompt's value as an expression, if it is a date or a time. */
    static Optional<Expression> expression(String prompt, Setting setting) {
        try {
            boolean usesOffset = Expression.usesOffsetWithin(prompt, setting.value());
            Matcher braced = BRACED.matcher(setting.value());
            if (braced.matches()) {
                return Optional.of(Expression.parse(prompt, braced.group(1)));
            } else if (usesOffset) {
                throw setting.place()
                        .error(
                                prompt
                                        + " has text around current_offset(). Leave only the expression; for a prompt"
                                        + " that takes a time, set cursor.prompt-type: date-time under options.");
            } else if (setting.value().matches("(?is).*\\bcurrent_(offset|date|timestamp)\\s*\\(.*")
                    && !setting.value().contains("{")) {
                throw setting.place()
                        .error(
                                "The value of "
                                        + prompt
                                        + " would be sent as it stands. Put an expression in braces: '{ ... }'.");
            }
            String function =
                    Point.parse(setting.value(), ZoneOffset.UTC).isDate() ? "date" : "timestamp";
            return Optional.of(
                    Expression.parse(prompt, function + "(\"" + setting.value() + "\")"));
        } catch (WorkdayException e) {
            throw setting.place().error(String.valueOf(e.getMessage()));
        } catch (DateTimeException notADate) {
            return Optional.empty();
        }
    }
}
