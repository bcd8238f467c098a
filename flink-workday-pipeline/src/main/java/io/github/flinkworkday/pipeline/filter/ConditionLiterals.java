package io.github.flinkworkday.pipeline.filter;

import io.github.flinkworkday.pipeline.filter.ConditionTokens.Token;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import org.apache.commons.lang3.BooleanUtils;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.IntBinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives a text literal the type that its place calls for, as Databricks SQL does. Flink would do so
 * row by row, and fail there.
 */
final class ConditionLiterals {
    private static final Pattern DATE_AND_TIME =
            Pattern.compile(
                    "(\\d{4})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[ T](\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(\\.\\d{1,9})?)?)? ?(\\S+)?)?)?)?");
    private static final DateTimeFormatter FLINK_TIMESTAMP =
            new DateTimeFormatterBuilder()
                    .appendPattern("uuuu-MM-dd HH:mm:ss")
                    .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                    .toFormatter(Locale.ROOT);

    private ConditionLiterals() {}

    static String text(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    /** The literal in Flink SQL, as a value to compare with one of the given type. */
    static String as(LogicalType type, Token literal) {
        String value = literal.value().strip();
        String expected = "";
        try {
            if (type.is(LogicalTypeRoot.DATE)) {
                expected = "a date. Write it as '2025-01-31'";
                return "DATE '" + localTime(parts(value)).toLocalDate() + "'";
            } else if (type.is(LogicalTypeFamily.TIMESTAMP)) {
                expected = "a time. Write it as '2025-01-31 09:30:00', with or without an offset";
                return timestamp(parts(value));
            } else if (type.is(LogicalTypeFamily.NUMERIC)) {
                expected = "a number. Write it as 1234.5";
                return "(" + new BigDecimal(value) + ")";
            } else if (type.is(LogicalTypeRoot.BOOLEAN)) {
                expected = "TRUE or FALSE";
                return String.valueOf(
                        BooleanUtils.toBoolean(
                                value.toLowerCase(Locale.ROOT)
                                        .replaceFirst("^(t|y|yes|1)$", "true")
                                        .replaceFirst("^(f|n|no|0)$", "false"),
                                "true",
                                "false"));
            }
            return text(literal.value());
        } catch (DateTimeException | IllegalArgumentException e) {
            throw literal.mistake(text(literal.value()) + " is not " + expected + ".");
        }
    }

    /** The value of a function that reads the clock. */
    static String ofClock(Token function, ZonedDateTime now) {
        ZonedDateTime time = now.truncatedTo(ChronoUnit.MILLIS);
        return switch (function.value().toUpperCase(Locale.ROOT)) {
            case "CURRENT_DATE" -> "DATE '" + time.toLocalDate() + "'";
            case "CURRENT_TIME", "LOCALTIME" -> "TIME '%tT'".formatted(time);
            case "LOCALTIMESTAMP" -> "TIMESTAMP '" + FLINK_TIMESTAMP.format(time) + "'";
            case "UNIX_TIMESTAMP" -> "CAST(" + time.toEpochSecond() + " AS BIGINT)";
            default -> instant(time);
        };
    }

    /** Flink reads this kind of literal as UTC. */
    private static String instant(ZonedDateTime time) {
        return "TIMESTAMP WITH LOCAL TIME ZONE '"
                + FLINK_TIMESTAMP.format(time.withZoneSameInstant(ZoneOffset.UTC))
                + "'";
    }

    private static Matcher parts(String value) {
        Matcher parts = DATE_AND_TIME.matcher(value);
        if (!parts.matches()) {
            throw new DateTimeException(value);
        }
        return parts;
    }

    /** A time without an offset is in the report's zone, which is the session's. */
    private static String timestamp(Matcher parts) {
        LocalDateTime time = localTime(parts);
        if (parts.group(8) == null) {
            return "TIMESTAMP '" + FLINK_TIMESTAMP.format(time) + "'";
        }
        return instant(time.atZone(ZoneId.of(parts.group(8))));
    }

    private static LocalDateTime localTime(Matcher parts) {
        IntBinaryOperator part =
                (group, absent) ->
                        parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
        int nanos =
                parts.group(7) == null
                        ? 0
                        : new BigDecimal(parts.group(7)).movePointRight(9).intValue();
        return LocalDateTime.of(
                part.applyAsInt(1, 0),
                part.applyAsInt(2, 1),
                part.applyAsInt(3, 1),
                part.applyAsInt(4, 0),
                part.applyAsInt(5, 0),
                part.applyAsInt(6, 0),
                nanos);
    }
}
