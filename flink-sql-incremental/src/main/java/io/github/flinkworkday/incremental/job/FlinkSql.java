package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names and values as Flink SQL. */
@Internal
public final class FlinkSql {
    private static final String NAME = "`(?:[^`]|``)++`";

    /** A string, to be passed over, or a name with catalog and schema, as Flink expands views. */
    private static final Pattern QUALIFIED =
            Pattern.compile("'[^']*+'|(" + NAME + ")\\.(" + NAME + ")\\.(" + NAME + ")|" + NAME);

    private static final LocalDate FIRST_LITERAL = LocalDate.of(1, 1, 1);
    private static final LocalDate LAST_LITERAL = LocalDate.of(9999, 12, 31);

    /** Flink's parser lacks the ten days before this one, when the Gregorian calendar began. */
    private static final LocalDate REFORM = LocalDate.of(1582, 10, 15);

    private FlinkSql() {}

    public static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String name(String catalog, TableName table) {
        return name(catalog) + "." + name(table.schema()) + "." + name(table.name());
    }

    /** A plain literal, which sources can take as a bound. */
    public static String constant(Object value) {
        if (value instanceof Instant) {
            // Flink reads this kind of literal as UTC, whatever the session's zone.
            return "TIMESTAMP WITH LOCAL TIME ZONE '"
                    + Values.format(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC))
                    + "'";
        }
        String text = Values.format(value);
        if (value instanceof BigDecimal
                && ((BigDecimal) value).unscaledValue().bitLength() >= Long.SIZE - 1) {
            // Too long for Flink's parser; the planner folds the cast into a literal.
            BigDecimal number = (BigDecimal) value;
            return cast(
                    "'" + text + "'",
                    new DecimalType(Math.max(number.precision(), number.scale()), number.scale()));
        } else if (value instanceof Number) {
            return text;
        }
        String quoted = "'" + text.replace("'", "''") + "'";
        // As a CHAR, which a bare literal is, a bound would lose its trailing spaces.
        return value instanceof String
                ? cast(quoted, VarCharType.STRING_TYPE)
                : (value instanceof LocalDate ? "DATE " : "TIMESTAMP ") + quoted;
    }

    /** Where Flink has no literal for the bound's date, both sides are moved by some days. */
    public static String comparison(String expression, String operator, Object bound) {
        long days = daysIntoRange(bound);
        return (days == 0 ? expression : plusDays(expression, String.valueOf(days)))
                + operator
                + constant(plusDays(bound, days));
    }

    /**
     * A constant for an aggregating query. A date that has no literal is computed from the row
     * count, or the planner would fold it into one.
     */
    public static String aggregated(Object value) {
        long days = daysIntoRange(value);
        return days == 0
                ? constant(value)
                : plusDays(
                        constant(plusDays(value, days)),
                        "CAST(COUNT(*) * 0 - (" + days + ") AS INT)");
    }

    private static long daysIntoRange(Object value) {
        if (!(value instanceof Temporal)) {
            return 0;
        }
        LocalDate date =
                value instanceof Instant
                        ? LocalDate.ofInstant((Instant) value, ZoneOffset.UTC)
                        : LocalDate.from((Temporal) value);
        if (date.isBefore(REFORM) && !date.isBefore(REFORM.minusDays(10))) {
            return ChronoUnit.DAYS.between(date, REFORM);
        }
        return date.isBefore(FIRST_LITERAL)
                ? ChronoUnit.DAYS.between(date, FIRST_LITERAL)
                : date.isAfter(LAST_LITERAL) ? ChronoUnit.DAYS.between(date, LAST_LITERAL) : 0;
    }

    private static Object plusDays(Object value, long days) {
        return days == 0 ? value : ((Temporal) value).plus(days, ChronoUnit.DAYS);
    }

    private static String plusDays(String expression, String days) {
        return "(" + expression + " + INTERVAL '1' DAY * (" + days + "))";
    }

    public static String cast(String expression, LogicalType type) {
        return "CAST(" + expression + " AS " + type.copy(true).asSerializableString() + ")";
    }

    /** What a person wrote as a column or expression; a column's name needs no quotes. */
    public static String expression(String text, Collection<String> columns) {
        // The line break ends a comment that the text may have.
        return findColumn(Identifiers.unquote(text), columns)
                .map(FlinkSql::name)
                .orElse("(" + text + "\n)");
    }

    /** The column of this name, or else the only one that differs from it in letter case alone. */
    public static Optional<String> findColumn(String name, Collection<String> columns) {
        List<String> alike =
                columns.stream().filter(name::equalsIgnoreCase).collect(Collectors.toList());
        return alike.contains(name)
                ? Optional.of(name)
                : alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
    }

    /** A view's expanded query, for the same catalog under another name. */
    public static String renameCatalog(String expandedQuery, String from, String to) {
        return QUALIFIED
                .matcher(expandedQuery)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        name(from).equals(found.group(1))
                                                ? name(to)
                                                        + "."
                                                        + found.group(2)
                                                        + "."
                                                        + found.group(3)
                                                : found.group()));
    }
}
