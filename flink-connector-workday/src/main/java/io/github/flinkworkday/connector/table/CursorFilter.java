package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Timeline;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** Finds the cursor values outside which a condition cannot hold. */
final class CursorFilter {

    private final String column;
    private final Timeline timeline;

    CursorFilter(String column, Timeline timeline) {
        this.column = column;
        this.timeline = timeline;
    }

    /**
     * Rows without a cursor value play no part: a report that has them shows them in any window.
     */
    Range bounds(ResolvedExpression condition) {
        if (!(condition instanceof CallExpression)) {
            return Range.ALL;
        }
        FunctionDefinition function = ((CallExpression) condition).getFunctionDefinition();
        List<ResolvedExpression> operands = condition.getResolvedChildren();
        if (function == BuiltInFunctionDefinitions.AND) {
            return operands.stream().map(this::bounds).reduce(Range.ALL, Range::intersect);
        }
        if (function == BuiltInFunctionDefinitions.OR) {
            Range bounds =
                    operands.stream()
                            .filter(operand -> !asksForUndated(operand))
                            .map(this::bounds)
                            .reduce(Range.NONE, Range::span);
            return bounds.isEmpty() ? Range.ALL : bounds;
        }
        if (operands.size() == 2 && isCursor(operands.get(0))) {
            return compared(function, operands.get(1), false);
        }
        return operands.size() == 2 && isCursor(operands.get(1))
                ? compared(function, operands.get(0), true)
                : Range.ALL;
    }

    private Range compared(
            FunctionDefinition function, ResolvedExpression operand, boolean mirrored) {
        Optional<Point> literal = literal(operand);
        if (literal.isEmpty()) {
            return Range.ALL;
        }
        long value = timeline.earliest(literal.get());
        if (function == BuiltInFunctionDefinitions.EQUALS) {
            return new Range(value, value);
        }
        boolean greater =
                function == BuiltInFunctionDefinitions.GREATER_THAN
                        || function == BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
        if (!greater
                && function != BuiltInFunctionDefinitions.LESS_THAN
                && function != BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL) {
            return Range.ALL;
        }
        // A timestamp may be finer than the millisecond that its value counts.
        boolean strict =
                !timeline.timestampCursor
                        && (function == BuiltInFunctionDefinitions.GREATER_THAN
                                || function == BuiltInFunctionDefinitions.LESS_THAN);
        int step = strict ? 1 : 0;
        return greater != mirrored
                ? new Range(value + step, Range.ALL.last)
                : new Range(Range.ALL.first, value - step);
    }

    private Optional<Point> literal(ResolvedExpression operand) {
        LogicalTypeRoot type =
                timeline.timestampCursor
                        ? LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE
                        : LogicalTypeRoot.DATE;
        if (!(operand instanceof ValueLiteralExpression)
                || !operand.getOutputDataType().getLogicalType().is(type)) {
            return Optional.empty();
        }
        ValueLiteralExpression literal = (ValueLiteralExpression) operand;
        return timeline.timestampCursor
                ? literal.getValueAs(Instant.class).map(Point::of)
                : literal.getValueAs(LocalDate.class).map(Point::of);
    }

    private boolean asksForUndated(ResolvedExpression condition) {
        return condition instanceof CallExpression
                && ((CallExpression) condition).getFunctionDefinition()
                        == BuiltInFunctionDefinitions.IS_NULL
                && isCursor(condition.getResolvedChildren().get(0));
    }

    private boolean isCursor(ResolvedExpression operand) {
        return operand instanceof FieldReferenceExpression
                && ((FieldReferenceExpression) operand).getName().equals(column);
    }
}
