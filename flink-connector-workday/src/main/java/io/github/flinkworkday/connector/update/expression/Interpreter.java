package io.github.flinkworkday.connector.update.expression;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.WorkdayException;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Evaluates an expression as it parses it. No tree is kept, since expressions are short and run
 * once an update.
 */
final class Interpreter {
    private static final int MAX_DEPTH = 64;
    private static final List<String> FUNCTIONS =
            List.of(
                    "add_months",
                    "coalesce",
                    "current_date",
                    "current_offset",
                    "current_timestamp",
                    "date",
                    "date_add",
                    "date_sub",
                    "date_trunc",
                    "last_day",
                    "timestamp");
    private static final List<String> BRACKETS_OPTIONAL =
            List.of("current_date", "current_timestamp");
    private static final Pattern CURRENT_AS_TWO_WORDS =
            Pattern.compile("(?i)current\\s+(date|timestamp)\\b");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern COUNT = Pattern.compile("(['\"]?)(\\d{1,6})\\1(?![\\d.])");
    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern BARE_LITERAL =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d[\\d:.]*)?(Z|[+-]\\d\\d:\\d\\d)?");

    private final String option;
    private final String text;
    private final int end;
    private final ExpressionContext context;
    private int position;
    private int depth;
    private boolean usedOffset;

    Interpreter(String option, String text, int from, int to, ExpressionContext context) {
        this.option = option;
        this.text = text;
        this.position = from;
        this.end = to;
        this.context = context;
    }

    @Nullable
    Point run() {
        Point value = sum();
        if (skipSpace() < end) {
            throw expected("+ INTERVAL, - INTERVAL or the end");
        }
        return value;
    }

    boolean usedOffset() {
        return usedOffset;
    }

    @Nullable
    private Point sum() {
        if (++depth > MAX_DEPTH) {
            throw mistake(position, "it is nested more than " + MAX_DEPTH + " deep");
        }
        Point value = term();
        for (int sign = sign(); sign != 0; sign = sign()) {
            int at = skipSpace();
            if (!word().equals("interval")) {
                position = at;
                throw expected("INTERVAL, as in INTERVAL 1 DAY,");
            }
            value = shift(value, sign * count(), unit(), at);
        }
        depth--;
        return value;
    }

    @Nullable
    private Point term() {
        int at = skipSpace();
        if (accept('(')) {
            return closed(sum());
        }
        Matcher bare = match(BARE_LITERAL);
        if (bare != null) {
            return literal(bare.group(), at);
        }
        Matcher quoted = match(QUOTED);
        if (quoted != null) {
            return literal(text.substring(at + 1, position - 1), at);
        }
        Matcher current = match(CURRENT_AS_TWO_WORDS);
        String function =
                current == null ? word() : "current_" + current.group(1).toLowerCase(Locale.ROOT);
        if (function.isEmpty()) {
            throw expected("a function, or a date as YYYY-MM-DD,");
        }
        if (!FUNCTIONS.contains(function)) {
            throw mistake(
                    at,
                    Errors.quote(function) + " is not one of the functions " + FUNCTIONS,
                    Errors.didYouMean(function, FUNCTIONS));
        }
        if (accept('(')) {
            return closed(call(function, at));
        }
        if (BRACKETS_OPTIONAL.contains(function)) {
            return call(function, at);
        }
        throw expected("'('");
    }

    @Nullable
    private Point call(String function, int at) {
        switch (function) {
            case "current_date":
                return Point.of(LocalDate.ofInstant(context.now, context.zone));
            case "current_timestamp":
                return Point.of(context.now);
            case "current_offset":
                usedOffset = true;
                return context.offset;
            case "date":
                Point day = sum();
                return day == null ? null : Point.of(day.toDate(context.zone));
            case "timestamp":
                Point moment = sum();
                return moment == null ? null : Point.of(moment.toInstant(context.zone));
            case "date_add":
                return shift(sum(), amount(), ChronoUnit.DAYS, at);
            case "date_sub":
                return shift(sum(), -amount(), ChronoUnit.DAYS, at);
            case "add_months":
                return shift(sum(), amount(), ChronoUnit.MONTHS, at);
            case "last_day":
                Point inMonth = sum();
                return inMonth == null
                        ? null
                        : Point.of(YearMonth.from(inMonth.toDate(context.zone)).atEndOfMonth());
            case "date_trunc":
                Truncation truncation = truncation();
                expect(',');
                Point exact = sum();
                return exact == null ? null : truncation.apply(exact, context.zone);
            default:
                Point first = sum();
                while (accept(',')) {
                    Point next = sum();
                    first = first == null ? next : first;
                }
                return first;
        }
    }

    @Nullable
    private Point shift(@Nullable Point value, long amount, ChronoUnit unit, int at) {
        if (value == null) {
            return null;
        }
        Point shifted = value.plus(amount, unit, context.zone);
        int year = shifted.toDate(context.zone).getYear();
        if (year < 1 || year > 9999) {
            throw mistake(at, "the result lies outside the years 1 to 9999");
        }
        return shifted;
    }

    private Point literal(String value, int at) {
        try {
            return Point.parse(value, context.zone);
        } catch (DateTimeException e) {
            throw mistake(
                    at,
                    Errors.quote(value)
                            + " is neither a date (YYYY-MM-DD) nor a timestamp (YYYY-MM-DDThh:mm:ss)");
        }
    }

    private long count() {
        Matcher count = match(COUNT);
        if (count == null) {
            throw expected("a whole number from 0 to 999999");
        }
        return Long.parseLong(count.group(2));
    }

    /** A further argument that is a whole number, with or without a sign. */
    private long amount() {
        expect(',');
        return sign() < 0 ? -count() : count();
    }

    private Truncation truncation() {
        int at = skipSpace();
        String name = match(QUOTED) == null ? "" : text.substring(at + 1, position - 1);
        for (Truncation unit : Truncation.values()) {
            if (unit.name().equalsIgnoreCase(name)) {
                return unit;
            }
        }
        position = at;
        throw expected("one of " + Arrays.toString(Truncation.values()) + ", in quotes,");
    }

    private ChronoUnit unit() {
        int at = skipSpace();
        switch (word().replaceFirst("s$", "")) {
            case "year":
                return ChronoUnit.YEARS;
            case "month":
                return ChronoUnit.MONTHS;
            case "day":
                return ChronoUnit.DAYS;
            case "hour":
                return ChronoUnit.HOURS;
            case "minute":
                return ChronoUnit.MINUTES;
            default:
                position = at;
                throw expected("YEAR, MONTH, DAY, HOUR or MINUTE");
        }
    }

    private int sign() {
        if (accept('+')) {
            return 1;
        }
        return accept('-') ? -1 : 0;
    }

    private String word() {
        Matcher word = match(WORD);
        return word == null ? "" : word.group().toLowerCase(Locale.ROOT);
    }

    @Nullable
    private Point closed(@Nullable Point value) {
        expect(')');
        return value;
    }

    private void expect(char symbol) {
        if (!accept(symbol)) {
            throw expected("'" + symbol + "'");
        }
    }

    private boolean accept(char symbol) {
        if (skipSpace() < end && text.charAt(position) == symbol) {
            position++;
            return true;
        }
        return false;
    }

    @Nullable
    private Matcher match(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(skipSpace(), end);
        if (!matcher.lookingAt()) {
            return null;
        }
        position = matcher.end();
        return matcher;
    }

    private int skipSpace() {
        while (position < end
                && (Character.isWhitespace(text.charAt(position))
                        || Character.isSpaceChar(text.charAt(position)))) {
            position++;
        }
        return position;
    }

    private WorkdayException expected(String what) {
        String found =
                skipSpace() < end ? Errors.quote(text.substring(position, end).strip()) : "the end";
        return mistake(position, "expected " + what + " but found " + found);
    }

    private WorkdayException mistake(int at, String problem) {
        return mistake(at, problem, "");
    }

    private WorkdayException mistake(int at, String problem, String advice) {
        return Errors.settings(
                "%s has a mistake at position %d of %s: %s.%s",
                OptionName.quoted(option), at + 1, Errors.quote(text), problem, advice);
    }
}
