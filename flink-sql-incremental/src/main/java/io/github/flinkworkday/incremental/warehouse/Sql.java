package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Collection;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** Turns names and values into SQL text that both warehouses read alike. */
@Internal
public final class Sql {
    private Sql() {}

    public static String quote(String name) {
        return '"' + withoutNul(name).replace("\"", "\"\"") + '"';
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
        } else if (value instanceof Number || value instanceof Boolean) {
            return text;
        } else if (value instanceof LocalDate) {
            return "DATE '" + text + "'";
        } else if (value instanceof LocalTime) {
            return "TIME '" + text + "'";
        } else if (value instanceof LocalDateTime) {
            // Only DuckDB has columns that can give a value finer than a microsecond.
            boolean nanos = ((LocalDateTime) value).getNano() % 1000 != 0;
            return (nanos ? "TIMESTAMP_NS '" : "TIMESTAMP '") + text + "'";
        } else if (value instanceof Instant) {
            return "TIMESTAMPTZ '" + text + "'";
        }
        return "'" + withoutNul(text).replace("'", "''") + "'";
    }

    private static String withoutNul(String text) {
        if (text.indexOf('\0') >= 0) {
            throw invalid(
                    "A name or cursor value has a NUL character, which SQL cannot carry: %s",
                    text.replace("\0", "\\0"));
        }
        return text;
    }
}
