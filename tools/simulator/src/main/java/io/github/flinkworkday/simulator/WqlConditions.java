package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.All;
import io.github.flinkworkday.simulator.WqlQuery.Any;
import io.github.flinkworkday.simulator.WqlQuery.Comparison;
import io.github.flinkworkday.simulator.WqlQuery.Condition;
import io.github.flinkworkday.simulator.WqlQuery.Operator;
import io.github.flinkworkday.simulator.WqlQuery.Reference;
import io.github.flinkworkday.simulator.WqlQuery.Term;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Turns a query's conditions into tests of rows. */
record WqlConditions(Function<Term, WqlField> fields, WqlValues values) {
    private static final Set<Operator> ON_TEXT =
            Set.of(
                    Operator.CONTAINS,
                    Operator.NOT_CONTAINS,
                    Operator.STARTS_WITH,
                    Operator.ENDS_WITH);

    /** A filter for each part of a conjunction, so that bounds on sorted rows spare a scan. */
    List<RowFilter> filters(Condition condition) {
        if (condition instanceof All all) {
            return all.parts().stream().map(this::filters).flatMap(List::stream).toList();
        }
        if (condition instanceof Comparison comparison) {
            return List.of(
                    new RowFilter(
                            comparison.term().field(),
                            side(comparison.operator()),
                            test(comparison)));
        }
        List<Condition> alternatives = ((Any) condition).parts();
        if (alternatives.size() == 2
                && alternatives.get(1) instanceof Comparison last
                && last.operator() == Operator.IS_EMPTY) {
            return filters(alternatives.get(0)).stream()
                    .map(filter -> orEmpty(filter, last))
                    .toList();
        }
        return List.of(new RowFilter("", RowFilter.Side.NEITHER, test(condition)));
    }

    /** A sorted column is never empty, so a bound on it stays one. */
    private RowFilter orEmpty(RowFilter filter, Comparison isEmpty) {
        RowFilter.Side side =
                filter.column().equals(isEmpty.term().field())
                        ? filter.side()
                        : RowFilter.Side.NEITHER;
        return new RowFilter(filter.column(), side, filter.accepts().or(test(isEmpty)));
    }

    private static RowFilter.Side side(Operator operator) {
        // All rows or none pass a test for emptiness on a sorted column, as for a bound.
        if (operator.boundsBelow()
                || operator == Operator.IS_EMPTY
                || operator == Operator.IS_NOT_EMPTY) {
            return RowFilter.Side.LOWER;
        }
        return operator.boundsAbove() ? RowFilter.Side.UPPER : RowFilter.Side.NEITHER;
    }

    Predicate<ReportRow> test(Condition condition) {
        if (condition instanceof All all) {
            return all.parts().stream().map(this::test).reduce(row -> true, Predicate::and);
        }
        if (condition instanceof Any any) {
            return any.parts().stream().map(this::test).reduce(row -> false, Predicate::or);
        }
        Comparison comparison = (Comparison) condition;
        WqlField field = fields.apply(comparison.term());
        Operator operator = comparison.operator();
        if (comparison.values().isEmpty()) {
            return row -> isEmpty(field.read(row)) == (operator == Operator.IS_EMPTY);
        }
        requireFit(field, operator);
        List<Object> operands =
                comparison.values().stream()
                        .map(value -> WqlValues.read(field.column(), value))
                        .map(values::comparable)
                        .toList();
        return row -> passes(seen(field, row), operator, operands);
    }

    private static void requireFit(WqlField field, Operator operator) {
        Column.Type type = field.column().type();
        boolean unordered = field.holdsInstances() || type == Column.Type.BOOLEAN;
        if ((ON_TEXT.contains(operator) && type != Column.Type.TEXT)
                || (unordered && side(operator) != RowFilter.Side.NEITHER)) {
            throw Refusal.invalidQuery(
                    "The operator "
                            + operator.written
                            + " is not valid for "
                            + field.alias()
                            + ".");
        }
    }

    private boolean isEmpty(@Nullable Object value) {
        if (value == null || !values.has(WqlQuirk.EMPTY_IS_ZERO_OR_FALSE)) {
            return value == null;
        }
        Object plain = values.comparable(value);
        return plain.equals(BigDecimal.ZERO) || plain.equals(false);
    }

    /** A field's value as a comparison sees it. */
    @Nullable
    private Object seen(WqlField field, ReportRow row) {
        Object value = field.read(row);
        if (value == null && values.has(WqlQuirk.EMPTY_IS_ZERO_OR_FALSE)) {
            return switch (field.column().type()) {
                case DECIMAL, MONEY -> BigDecimal.ZERO;
                case BOOLEAN -> Boolean.FALSE;
                default -> null;
            };
        }
        return value instanceof Instant moment && values.has(WqlQuirk.MOMENTS_COMPARE_BY_SECOND)
                ? moment.truncatedTo(ChronoUnit.SECONDS)
                : value;
    }

    private boolean passes(@Nullable Object value, Operator operator, List<Object> operands) {
        if (value == null) {
            return (operator.negates() && values.has(WqlQuirk.EMPTY_PASSES_NEGATIONS))
                    || (operator.boundsAbove() && values.has(WqlQuirk.EMPTY_IS_LOWEST))
                    || (operator.boundsBelow() && values.has(WqlQuirk.EMPTY_IS_HIGHEST));
        }
        if (value instanceof Raw) {
            // A planted bad value passes every comparison, so that the client meets it.
            return true;
        }
        boolean found = false;
        for (Object operand : operands) {
            found |=
                    operand instanceof Reference reference
                            ? holds(value, reference)
                            : matches(values.comparable(value), operator, operand);
        }
        return found != operator.negates();
    }

    private static boolean holds(Object instances, Reference wanted) {
        return TypedValues.asList(instances).stream()
                .map(WqlField::asInstance)
                .anyMatch(instance -> wanted.id().equals(instance.ids().get(wanted.idType())));
    }

    /** For an operator that negates, whether its opposite holds. */
    private boolean matches(Object value, Operator operator, Object operand) {
        return switch (operator) {
            case CONTAINS, NOT_CONTAINS -> value.toString().contains(operand.toString());
            case STARTS_WITH -> value.toString().startsWith(operand.toString());
            case ENDS_WITH -> value.toString().endsWith(operand.toString());
            case LESS -> values.compare(value, operand) < 0;
            case AT_MOST -> values.compare(value, operand) <= 0;
            case GREATER -> values.compare(value, operand) > 0;
            case AT_LEAST -> values.compare(value, operand) >= 0;
            default -> value.equals(operand);
        };
    }
}
