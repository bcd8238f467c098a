package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.protocol.wql.WqlField;
import io.github.flinkworkday.connector.protocol.wql.WqlText;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a filter as a WQL condition that every row meets which the filter keeps. Other rows may
 * meet it too, and Flink filters again.
 *
 * <p>Workday does not say how it treats letter case or empty fields. So text is only ever asked to
 * match, never to differ or to be greater, and no condition is negated.
 */
final class WqlConditions {
    /** A pattern whose only wildcards stand at its ends. */
    private static final Pattern SIMPLE_LIKE = Pattern.compile("(%?)([^%_]+)(%?)");

    /** Workday might trim a value, but not the field that it is compared with. */
    private static final Pattern PADDED = Pattern.compile("(?s)[\\s\\p{Z}].*|.*[\\s\\p{Z}]");

    private final Map<String, WqlField> fieldsByColumn;
    private final Constants constants;

    /** Takes only columns that hold their field's value as Workday has it. */
    WqlConditions(Map<String, WqlField> fieldsByColumn, Constants constants) {
        this.fieldsByColumn = fieldsByColumn;
        this.constants = constants;
    }

    /** Empty if the filter must stay in Flink. */
    Optional<String> write(ResolvedExpression filter) {
        FunctionDefinition function = Conditions.functionOf(filter);
        if (function == BuiltInFunctionDefinitions.AND) {
            return allOf(filter.getResolvedChildren().stream().map(this::write));
        }
        if (function == BuiltInFunctionDefinitions.OR) {
            return anyOf(alternativesOf(filter));
        }
        if (function == BuiltInFunctionDefinitions.IS_TRUE) {
            return write(filter.getResolvedChildren().get(0));
        }
        return fieldsByColumn.entrySet().stream()
                .map(column -> onField(filter, column.getKey(), column.getValue()))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private static Optional<String> allOf(Stream<Optional<String>> parts) {
        return joined(" AND ", parts.flatMap(Optional::stream).collect(Collectors.toList()));
    }

    private static Optional<String> joined(String operator, List<String> parts) {
        return parts.size() < 2
                ? parts.stream().findFirst()
                : Optional.of("(" + String.join(operator, parts) + ")");
    }

    private static List<ResolvedExpression> alternativesOf(ResolvedExpression filter) {
        if (Conditions.functionOf(filter) != BuiltInFunctionDefinitions.OR) {
            return List.of(filter);
        }
        return filter.getResolvedChildren().stream()
                .map(WqlConditions::alternativesOf)
                .flatMap(List::stream)
                .collect(Collectors.toList());
    }

    /** The planner offers an IN as alternatives. As a list they take less of the query's length. */
    private Optional<String> anyOf(List<ResolvedExpression> alternatives) {
        for (Map.Entry<String, WqlField> column : fieldsByColumn.entrySet()) {
            Optional<List<String>> texts =
                    each(alternatives, alternative -> textThatEquals(column.getKey(), alternative));
            if (column.getValue().kind == WqlField.Kind.TEXT && texts.isPresent()) {
                return Optional.of(
                        column.getValue().alias + " in (" + String.join(", ", texts.get()) + ")");
            }
        }
        return each(alternatives, this::write).flatMap(parts -> joined(" OR ", parts));
    }

    /** Empty unless all can be written. */
    private static Optional<List<String>> each(
            List<ResolvedExpression> filters,
            Function<ResolvedExpression, Optional<String>> writer) {
        List<String> written =
                filters.stream()
                        .map(writer)
                        .takeWhile(Optional::isPresent)
                        .map(Optional::get)
                        .collect(Collectors.toList());
        return written.size() == filters.size() ? Optional.of(written) : Optional.empty();
    }

    private Optional<String> onField(ResolvedExpression filter, String column, WqlField field) {
        switch (field.kind) {
            case TEXT:
                return onText(filter, column, field.alias);
            case NUMBER:
                return onNumber(filter, column, field.alias);
            case BOOLEAN:
                return flagAskedFor(filter, column)
                        .map(flag -> field.alias + " = " + WqlText.flag(flag));
            case DATE:
            case MOMENT:
                return onTime(filter, column, field);
            default:
                return Optional.empty();
        }
    }

    private static Optional<String> onText(ResolvedExpression filter, String column, String field) {
        if (isCallOn(column, BuiltInFunctionDefinitions.IS_NULL, filter)) {
            return Optional.of(field + " is empty");
        }
        List<ResolvedExpression> operands = filter.getResolvedChildren();
        if (isCallOn(column, BuiltInFunctionDefinitions.LIKE, filter) && operands.size() == 2) {
            return literal(operands.get(1), String.class).flatMap(pattern -> like(field, pattern));
        }
        return textThatEquals(column, filter).map(text -> field + " = " + text);
    }

    private static Optional<String> textThatEquals(String column, ResolvedExpression filter) {
        return Conditions.comparison(filter, column)
                .filter(comparison -> operatorOf(comparison).equals("="))
                .flatMap(comparison -> literal(comparison.other, String.class))
                .flatMap(WqlConditions::quoted);
    }

    private static Optional<String> like(String field, String pattern) {
        Matcher parts = SIMPLE_LIKE.matcher(pattern);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String ifOpenAtEnd = parts.group(1).isEmpty() ? "startswith" : "contains";
        String ifClosedAtEnd = parts.group(1).isEmpty() ? "=" : "endswith";
        String operator = parts.group(3).isEmpty() ? ifClosedAtEnd : ifOpenAtEnd;
        return quoted(parts.group(2)).map(text -> field + " " + operator + " " + text);
    }

    private static Optional<String> quoted(String text) {
        return PADDED.matcher(text).matches() ? Optional.empty() : WqlText.text(text);
    }

    /** No test for NULL: Workday may take zero for an empty number. */
    private static Optional<String> onNumber(
            ResolvedExpression filter, String column, String field) {
        Optional<Conditions.Comparison> comparison = Conditions.comparison(filter, column);
        return comparison
                .flatMap(found -> exactNumber(found.other))
                .map(
                        number ->
                                field
                                        + " "
                                        + operatorOf(comparison.get())
                                        + " "
                                        + WqlText.number(number));
    }

    private static Optional<BigDecimal> exactNumber(ResolvedExpression operand) {
        return operand.getOutputDataType().getLogicalType().is(LogicalTypeFamily.EXACT_NUMERIC)
                ? literal(operand, Number.class).map(number -> new BigDecimal(number.toString()))
                : Optional.empty();
    }

    private static Optional<Boolean> flagAskedFor(ResolvedExpression filter, String column) {
        if (Conditions.isColumn(filter, column)) {
            return Optional.of(true);
        }
        if (isCallOn(column, BuiltInFunctionDefinitions.NOT, filter)
                || isCallOn(column, BuiltInFunctionDefinitions.IS_FALSE, filter)) {
            return Optional.of(false);
        }
        return Conditions.comparison(filter, column)
                .filter(comparison -> operatorOf(comparison).equals("="))
                .flatMap(comparison -> literal(comparison.other, Boolean.class));
    }

    private Optional<String> onTime(ResolvedExpression filter, String column, WqlField field) {
        if (isCallOn(column, BuiltInFunctionDefinitions.IS_NULL, filter)) {
            return Optional.of(field.alias + " is empty");
        }
        if (isCallOn(column, BuiltInFunctionDefinitions.IS_NOT_NULL, filter)) {
            return Optional.of(field.alias + " is not empty");
        }
        boolean isDate = field.kind == WqlField.Kind.DATE;
        Range range =
                new TimeFilter(
                                column,
                                isDate
                                        ? LogicalTypeRoot.DATE
                                        : LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE,
                                constants)
                        .bounds(filter);
        if (!isDate) {
            range = range.intersect(boundsWithoutZone(filter, column));
        }
        Optional<Long> first = Optional.of(range.first).filter(value -> value != Range.ALL.first);
        Optional<Long> last = Optional.of(range.last).filter(value -> value != Range.ALL.last);
        // WQL has whole seconds, so moments are rounded outwards.
        Optional<String> from =
                first.flatMap(value -> isDate ? day(value) : second(Math.floorDiv(value, 1000)));
        Optional<String> to =
                last.flatMap(value -> isDate ? day(value) : second(Math.floorDiv(value, 1000) + 1));
        return allOf(
                Stream.of(
                        from.map(bound -> field.alias + " >= " + bound),
                        to.map(bound -> field.alias + " <= " + bound)));
    }

    /**
     * A TIMESTAMP has no zone. Whichever Flink gives it, it lies within a day of the same time in
     * UTC.
     */
    private static Range boundsWithoutZone(ResolvedExpression filter, String column) {
        Optional<Conditions.Comparison> comparison = Conditions.comparison(filter, column);
        Optional<Instant> inUtc =
                comparison
                        .flatMap(found -> literal(found.other, LocalDateTime.class))
                        .map(time -> time.toInstant(ZoneOffset.UTC));
        if (inUtc.isEmpty()) {
            return Range.ALL;
        }
        return new Range(
                comparison.get().holdsFor(-1)
                        ? Range.ALL.first
                        : inUtc.get().minus(1, ChronoUnit.DAYS).toEpochMilli(),
                comparison.get().holdsFor(1)
                        ? Range.ALL.last
                        : inUtc.get().plus(1, ChronoUnit.DAYS).toEpochMilli());
    }

    private static Optional<String> day(long epochDay) {
        return WqlText.date(LocalDate.ofEpochDay(epochDay));
    }

    private static Optional<String> second(long epochSecond) {
        return WqlText.moment(Instant.ofEpochSecond(epochSecond));
    }

    private static String operatorOf(Conditions.Comparison comparison) {
        if (comparison.holdsFor(-1) && comparison.holdsFor(1)) {
            return "!=";
        }
        return (comparison.holdsFor(-1) ? "<" : "")
                + (comparison.holdsFor(1) ? ">" : "")
                + (comparison.holdsFor(0) ? "=" : "");
    }

    private static boolean isCallOn(
            String column, FunctionDefinition function, ResolvedExpression filter) {
        return Conditions.functionOf(filter) == function
                && Conditions.isColumn(filter.getResolvedChildren().get(0), column);
    }

    private static <T> Optional<T> literal(ResolvedExpression operand, Class<T> type) {
        return operand instanceof ValueLiteralExpression
                ? ((ValueLiteralExpression) operand).getValueAs(type)
                : Optional.empty();
    }
}
