package io.github.flinkworkday.connector.table;

import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes apart the conditions that the planner offers. */
final class Conditions {
    /** For each comparison, the signs of left minus right that meet it. */
    private static final Map<FunctionDefinition, Set<Integer>> SIGNS =
            Map.of(
                    BuiltInFunctionDefinitions.EQUALS, Set.of(0),
                    BuiltInFunctionDefinitions.NOT_EQUALS, Set.of(-1, 1),
                    BuiltInFunctionDefinitions.LESS_THAN, Set.of(-1),
                    BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Set.of(-1, 0),
                    BuiltInFunctionDefinitions.GREATER_THAN, Set.of(1),
                    BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Set.of(0, 1));

    private Conditions() {}

    /** Null if the expression is no call. */
    @Nullable
    static FunctionDefinition functionOf(ResolvedExpression expression) {
        return expression instanceof CallExpression
                ? ((CallExpression) expression).getFunctionDefinition()
                : null;
    }

    static boolean isColumn(ResolvedExpression operand, String column) {
        return operand instanceof FieldReferenceExpression
                && ((FieldReferenceExpression) operand).getName().equals(column);
    }

    /** The condition as a comparison of a column, on whichever side that stands. */
    static Optional<Comparison> comparison(ResolvedExpression condition, String column) {
        FunctionDefinition function = functionOf(condition);
        Set<Integer> signs = function == null ? null : SIGNS.get(function);
        if (signs == null) {
            return Optional.empty();
        }
        ResolvedExpression left = condition.getResolvedChildren().get(0);
        ResolvedExpression right = condition.getResolvedChildren().get(1);
        if (isColumn(left, column)) {
            return Optional.of(new Comparison(right, signs, 1));
        }
        return isColumn(right, column)
                ? Optional.of(new Comparison(left, signs, -1))
                : Optional.empty();
    }

    static final class Comparison {
        /** What the column is compared with. */
        final ResolvedExpression other;

        private final Set<Integer> signs;
        private final int direction;

        private Comparison(ResolvedExpression other, Set<Integer> signs, int direction) {
            this.other = other;
            this.signs = signs;
            this.direction = direction;
        }

        /** Takes the order of the column's value to the other, as {@code compareTo} gives it. */
        boolean holdsFor(int order) {
            return signs.contains(direction * Integer.signum(order));
        }
    }
}
