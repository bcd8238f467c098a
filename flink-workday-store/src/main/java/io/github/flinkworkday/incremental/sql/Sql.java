package io.github.flinkworkday.incremental.sql;

import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** Turns names and values into SQL text that both warehouses read alike. */
@Internal
public final class Sql {
    private Sql() {}

    public static String quote(String name) {
        return '"' + checked(name).replace("\"", "\"\"") + '"';
    }

    public static String quoteAll(Collection<String> names) {
        return quoteAll("", names);
    }

    /** The quoted names, each after {@code prefix}, with commas between them. */
    public static String quoteAll(String prefix, Collection<String> names) {
        return names.stream().map(name -> prefix + quote(name)).collect(joining(", "));
    }

    /** A literal of the type that belongs to the value's class; see {@link Values}. */
    public static String literal(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        }
        String text = Values.format(value);
        if (value instanceof Double || value instanceof Float) {
            return "CAST('"
                    + text
                    + "' AS "
                    + (value instanceof Float ? "REAL)" : "DOUBLE PRECISION)");
        } else if (value instanceof BigDecimal
                && ((BigDecimal) value).abs().compareTo(BigDecimal.ONE) < 0) {
            // DuckDB counts the leading zero as a digit, and reads 39 of them as a DOUBLE.
            return text.replace("0.", ".");
        } else if (value instanceof Number || value instanceof Boolean) {
            return text;
        } else if (value instanceof LocalDate) {
            return "DATE '" + date((LocalDate) value) + "'";
        } else if (value instanceof LocalTime) {
            return "TIME '" + text + "'";
        } else if (value instanceof LocalDateTime) {
            // Only DuckDB has columns that can give a value finer than a microsecond.
            boolean nanos = ((LocalDateTime) value).getNano() % 1000 != 0;
            return (nanos ? "TIMESTAMP_NS '" : "TIMESTAMP '")
                    + dateTime((LocalDateTime) value)
                    + "'";
        } else if (value instanceof Instant) {
            return "TIMESTAMPTZ '"
                    + dateTime(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC))
                    + "+00'";
        }
        return "'" + checked(text).replace("'", "''") + "'";
    }

    /** The literals of the values, in parentheses. */
    public static String tuple(Stream<?> values) {
        return values.map(Sql::literal).collect(joining(", ", "(", ")"));
    }

    /** Whether a name or literal can have this text. */
    public static boolean canCarry(String text) {
        return text.indexOf('\0') < 0 && !Values.hasHalfCharacter(text);
    }

    /** The warehouses have no year 0, and take no sign. */
    private static String date(LocalDate date) {
        int year = date.getYear();
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s",
                year < 1 ? 1 - year : year,
                date.getMonthValue(),
                date.getDayOfMonth(),
                year < 1 ? " (BC)" : "");
    }

    private static String dateTime(LocalDateTime time) {
        return date(time.toLocalDate()) + " " + Values.format(time.toLocalTime());
    }

    private static String checked(String text) {
        if (!canCarry(text)) {
            throw invalid(
                    "A name or value has a NUL or half a character, which SQL cannot carry: %s",
                    Values.printable(text));
        }
        return text;
    }
}
