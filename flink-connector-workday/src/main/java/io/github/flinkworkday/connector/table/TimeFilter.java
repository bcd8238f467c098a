package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import java.util.List;
import java.util.Optional;

/** Finds the values of a column of dates or instants outside which a condition cannot hold. */
final class TimeFilter {
    private final String column;
    private final LogicalTypeRoot type;
    private final Constants constants;

    TimeFilter(String column, LogicalTypeRoot type, Constants constants) {
        this.column = column;
        this.type = type;
        this.constants = constants;
    }

    /** Rows without a value play no part: a report that has them shows them in any window. */
    Range bounds(ResolvedExpression condition) {
        FunctionDefinition function = Conditions.functionOf(condition);
        List<ResolvedExpression> operands = condition.getResolvedChildren();
        if (function == BuiltInFunctionDefinitions.AND) {
            return operands.stream().map(this::bounds).reduce(Range.ALL, Range::intersect);
        }
        if (function == BuiltInFunctionDefinitions.OR) {
            Range bounds =
                    operands.stream()
                            .filter(operand -> !isNullTest(operand))
                            .map(this::bounds)
                            .reduce(Range.NONE, Range::span);
            return bounds.isEmpty() ? Range.ALL : bounds;
        }
        return Conditions.comparison(condition, column).map(this::compared).orElse(Range.ALL);
    }

    /** Whether any part of a condition asks for the rows without a value. */
    boolean asksForUndated(ResolvedExpression condition) {
        return isNullTest(condition)
                || condition.getResolvedChildren().stream().anyMatch(this::asksForUndated);
    }

    private Range compared(Conditions.Comparison comparison) {
        Optional<Range> other = constants.valuesOf(comparison.other, type);
        if (other.isEmpty()) {
            return Range.ALL;
        }
        // A timestamp may be finer than the millisecond that its value counts.
        int step = type == LogicalTypeRoot.DATE && !comparison.holdsFor(0) ? 1 : 0;
        return new Range(
                comparison.holdsFor(-1) ? Range.ALL.first : other.get().first + step,
                comparison.holdsFor(1) ? Range.ALL.last : other.get().last - step);
    }

    private boolean isNullTest(ResolvedExpression condition) {
        return Conditions.functionOf(condition) == BuiltInFunctionDefinitions.IS_NULL
                && Conditions.isColumn(condition.getResolvedChildren().get(0), column);
    }
}
