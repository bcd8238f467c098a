package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.job.ChangedValues;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** Translates Flink's conditions into the warehouse's SQL, where they mean exactly the same. */
final class Conditions {
    private static final Map<FunctionDefinition, String> COMPARISONS =
            Map.of(
                    BuiltInFunctionDefinitions.EQUALS,
                    " = ",
                    BuiltInFunctionDefinitions.NOT_EQUALS,
                    " <> ",
                    BuiltInFunctionDefinitions.LESS_THAN,
                    " < ",
                    BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL,
                    " <= ",
                    BuiltInFunctionDefinitions.GREATER_THAN,
                    " > ",
                    BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL,
                    " >= ");

    /** Those that begin alike in Flink and in the warehouses, as weeks do not. */
    private static final Map<String, String> LENGTH_OF_PERIOD =
            Map.of("YEAR", "1 year", "QUARTER", "3 months", "MONTH", "1 month", "DAY", "1 day");

    private final Warehouse warehouse;
    final Dialect dialect;
    private final StoredTable table;
    private final String tableSql;
    final boolean holdsAnyText;

    Conditions(Session session, StoredTable table) {
        this.warehouse = session.warehouse();
        this.dialect = session.dialect();
        this.table = table;
        this.tableSql = session.sql(table.name());
        this.holdsAnyText = dialect.holds(session, Character.toString(Character.MAX_CODE_POINT));
    }

    /** What follows FROM in a query for the rows that meet all these, each of which translates. */
    String rowsWhere(List<? extends Expression> filters) {
        Optional<String> narrowed = Optional.empty();
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (Expression filter : filters) {
            Optional<String> rows = narrowed.isEmpty() ? rowsWhereOrNull(filter) : Optional.empty();
            if (rows.isPresent()) {
                narrowed = rows;
            } else {
                where.add(translate(filter).orElseThrow());
            }
        }
        return narrowed.orElse(tableSql) + where;
    }

    /** For a filter such as a load's {@code c > 1 OR c IS NULL}. */
    private Optional<String> rowsWhereOrNull(Expression filter) {
        List<Expression> sides = filter.getChildren();
        if (!isCall(filter, BuiltInFunctionDefinitions.OR) || sides.size() != 2) {
            return Optional.empty();
        }
        for (int i = 0; i < 2; i++) {
            if (isCall(sides.get(i), BuiltInFunctionDefinitions.IS_NULL)) {
                String other = translate(sides.get(1 - i)).orElseThrow();
                return column(sides.get(i).getChildren().get(0))
                        .map(
                                column ->
                                        dialect.rowsWhereOrNull(
                                                tableSql, other, quote(column.name())));
            }
        }
        return Optional.empty();
    }

    private static boolean isCall(Expression expression, FunctionDefinition function) {
        return expression instanceof CallExpression
                && ((CallExpression) expression).getFunctionDefinition() == function;
    }

    Optional<String> translate(Expression condition) {
        if (!(condition instanceof CallExpression)) {
            return column(condition).map(this::value);
        }
        FunctionDefinition function = ((CallExpression) condition).getFunctionDefinition();
        List<Expression> operands = condition.getChildren();
        if (function == BuiltInFunctionDefinitions.AND
                || function == BuiltInFunctionDefinitions.OR) {
            List<String> parts =
                    operands.stream()
                            .flatMap(operand -> translate(operand).stream())
                            .collect(Collectors.toList());
            return parts.size() < operands.size()
                    ? Optional.empty()
                    : Optional.of(
                            "("
                                    + String.join(
                                            function == BuiltInFunctionDefinitions.AND
                                                    ? " AND "
                                                    : " OR ",
                                            parts)
                                    + ")");
        } else if (function == BuiltInFunctionDefinitions.NOT) {
            return translate(operands.get(0)).map(inner -> "(NOT " + inner + ")");
        } else if (function == BuiltInFunctionDefinitions.IS_NULL
                || function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
            return column(operands.get(0))
                    .map(
                            column ->
                                    quote(column.name())
                                            + (function == BuiltInFunctionDefinitions.IS_NULL
                                                    ? " IS NULL"
                                                    : " IS NOT NULL"));
        } else if (function instanceof ChangedValues) {
            return ((ChangedValues) function)
                    .queryIn(warehouse)
                    .flatMap(values -> among(operands.get(0), values));
        }
        String operator = COMPARISONS.get(function);
        if (operator == null) {
            return Optional.empty();
        }
        for (int side = 0; side < 2; side++) {
            Column column = column(operands.get(side)).orElse(null);
            String constant =
                    column == null ? null : constant(operands.get(1 - side), column).orElse(null);
            if (column != null && constant != null) {
                String value = dialect.ordered(value(column), column.type());
                String exact =
                        side == 0 ? value + operator + constant : constant + operator + value;
                // The column's own collation may call more values equal, but only it has an index.
                return Optional.of(
                        function == BuiltInFunctionDefinitions.EQUALS
                                        && !value.equals(value(column))
                                ? "(" + value(column) + " = " + constant + " AND " + exact + ")"
                                : exact);
            }
        }
        return Optional.empty();
    }

    /**
     * Whether a column, or the period that {@code FLOOR} makes of it, is among a query's values.
     */
    private Optional<String> among(Expression operand, String values) {
        List<Expression> parts = operand.getChildren();
        if (!isCall(operand, BuiltInFunctionDefinitions.FLOOR) || parts.size() != 2) {
            return column(operand)
                    .map(column -> String.format("%s IN (%s)", value(column), values));
        }
        String unit = parts.get(1).asSummaryString();
        // The bounds add nothing but the use of an index.
        String inPeriod =
                "(%1$s >= (SELECT min(v) FROM (%2$s) AS periods)"
                        + " AND %1$s < (SELECT CAST(max(v) AS timestamp) + INTERVAL '%4$s' FROM (%2$s) AS periods)"
                        + " AND date_trunc('%3$s', CAST(%1$s AS timestamp)) IN (%2$s))";
        Column column = column(parts.get(0)).orElse(null);
        String length = LENGTH_OF_PERIOD.get(unit);
        if (column == null
                || length == null
                || !column.type()
                        .isAnyOf(
                                LogicalTypeRoot.DATE,
                                LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)) {
            return Optional.empty();
        }
        return Optional.of(String.format(inPeriod, value(column), values, unit, length));
    }

    /** A column, also under a cast that changes no value. */
    Optional<Column> column(Expression expression) {
        if (expression instanceof FieldReferenceExpression) {
            return table.column(((FieldReferenceExpression) expression).getName());
        } else if (isCall(expression, BuiltInFunctionDefinitions.CAST)) {
            LogicalType type = ((CallExpression) expression).getOutputDataType().getLogicalType();
            return column(expression.getChildren().get(0))
                    .filter(
                            column ->
                                    Values.isOrdered(type)
                                            && !type.is(LogicalTypeRoot.CHAR)
                                            && Widening.common(type, column.type())
                                                    .filter(type.copy(true)::equals)
                                                    .isPresent());
        }
        return Optional.empty();
    }

    private Optional<String> constant(Expression expression, Column column) {
        if (!(expression instanceof ValueLiteralExpression)) {
            return Optional.empty();
        }
        ValueLiteralExpression literal = (ValueLiteralExpression) expression;
        LogicalType type = literal.getOutputDataType().getLogicalType();
        // Between a local time and an instant stands the session's zone, which only Flink knows.
        boolean comparable =
                Values.isOrdered(type)
                        && (Widening.common(column.type(), type).isPresent()
                                || (type.is(LogicalTypeFamily.EXACT_NUMERIC)
                                        && column.type().is(LogicalTypeFamily.EXACT_NUMERIC)));
        boolean spellable =
                !type.is(LogicalTypeFamily.TIMESTAMP)
                        || LogicalTypeChecks.getPrecision(type)
                                <= Math.max(
                                        6,
                                        column.type().is(LogicalTypeFamily.TIMESTAMP)
                                                ? LogicalTypeChecks.getPrecision(column.type())
                                                : 0);
        return comparable && spellable
                ? literal.getValueAs(Object.class)
                        .filter(value -> isSpellable(value.toString()))
                        .map(Sql::literal)
                : Optional.empty();
    }

    private boolean isSpellable(String text) {
        return Sql.canCarry(text) && (holdsAnyText || text.chars().allMatch(c -> c < 128));
    }

    private String value(Column column) {
        return column.isOpaque() ? RowReader.asText(quote(column.name())) : quote(column.name());
    }
}
