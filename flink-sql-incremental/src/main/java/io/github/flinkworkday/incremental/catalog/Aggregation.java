package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Dialect;

import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * The first of an aggregate's two phases, as the warehouse's SQL, where that gives exactly Flink's
 * values. Flink still does the second. Floating-point numbers stay with Flink, since their sums
 * depend on the order, and the two differ over NaN and -0.
 */
final class Aggregation {
    /** A sum of decimals has 38 digits, so it takes over a trillion rows of these to overflow. */
    private static final int MOST_DIGITS_SUMMED = 26;

    private static final Map<LogicalTypeRoot, Integer> BITS =
            Map.of(
                    LogicalTypeRoot.TINYINT,
                    Byte.SIZE,
                    LogicalTypeRoot.SMALLINT,
                    Short.SIZE,
                    LogicalTypeRoot.INTEGER,
                    Integer.SIZE,
                    LogicalTypeRoot.BIGINT,
                    Long.SIZE);

    /** The groups, and then the aggregates. */
    final List<Column> columns = new ArrayList<>();

    private final Conditions conditions;
    private final Dialect dialect;
    private final List<String> groups = new ArrayList<>();
    private final List<String> values = new ArrayList<>();

    private Aggregation(Conditions conditions) {
        this.conditions = conditions;
        this.dialect = conditions.dialect;
    }

    /** Empty if the warehouse might give other values. */
    static Optional<Aggregation> of(
            Conditions conditions,
            List<Column> groups,
            List<AggregateExpression> calls,
            List<LogicalType> types) {
        Aggregation aggregation = new Aggregation(conditions);
        for (Column group : groups) {
            if (!aggregation.comparesAlike(group) && !group.type().is(LogicalTypeRoot.BOOLEAN)) {
                return Optional.empty();
            }
            aggregation.groups.add(aggregation.ordered(group));
            aggregation.add(aggregation.ordered(group), group.type());
        }
        for (AggregateExpression call : calls) {
            LogicalType type = types.get(aggregation.columns.size());
            Optional<String> value = aggregation.translate(call, type);
            if (value.isEmpty()) {
                return Optional.empty();
            }
            aggregation.add(value.get(), type);
        }
        return Optional.of(aggregation);
    }

    /** What follows FROM in a query for the {@link #columns}. */
    String over(String rows) {
        return String.format(
                "(SELECT %s FROM %s%s) AS aggregated",
                String.join(", ", values),
                rows,
                groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups));
    }

    private void add(String value, LogicalType type) {
        String name = "c" + columns.size();
        String nativeType = dialect.nativeType(name, type);
        columns.add(new Column(name, type, nativeType, false));
        values.add(String.format("CAST(%s AS %s) AS %s", value, nativeType, name));
    }

    private Optional<String> translate(AggregateExpression call, LogicalType type) {
        if (call.isDistinct()
                || call.isApproximate()
                || call.getFilterExpression().isPresent()
                || call.getArgs().size() > 1) {
            return Optional.empty();
        }
        // The functions are classes of the planner, which is hidden from connectors.
        String function =
                call.getFunctionDefinition()
                        .getClass()
                        .getName()
                        .replaceAll(
                                "^org\\.apache\\.flink\\.table\\.planner\\..*\\.(\\w+)AggFunction(\\$.*)?",
                                "$1");
        if (call.getArgs().isEmpty()) {
            return Optional.of("count(*)").filter(count -> function.equals("Count1"));
        }
        Column column = conditions.column(call.getArgs().get(0)).orElse(null);
        if (column == null || column.isNested()) {
            return Optional.empty();
        }
        switch (function) {
            case "Count":
                return Optional.of("count(" + quote(column.name()) + ")");
            case "Min":
            case "Max":
                return comparesAlike(column)
                        ? Optional.of(function + "(" + ordered(column) + ")")
                        : Optional.empty();
            case "Sum":
                return sum(column, type);
            case "Sum0":
                return sum(column, type).map(sum -> "COALESCE(" + sum + ", 0)");
            default:
                return Optional.empty();
        }
    }

    private Optional<String> sum(Column column, LogicalType type) {
        if (!comparesAlike(column)
                || !column.type().is(LogicalTypeFamily.EXACT_NUMERIC)
                || LogicalTypeChecks.getPrecision(column.type()) > MOST_DIGITS_SUMMED) {
            return Optional.empty();
        }
        String sum = "sum(" + quote(column.name()) + ")";
        Integer bits = BITS.get(type.getTypeRoot());
        if (bits == null) {
            return Optional.of(sum).filter(exact -> Widening.holds(type, column.type()));
        }
        // Flink's sum of integers wraps around, where the warehouse's grows.
        BigInteger range = BigInteger.TWO.pow(bits);
        return Optional.of(
                String.format(
                        "(%1$s %% %2$s + %2$s + %3$s) %% %2$s - %3$s",
                        sum, range, range.shiftRight(1)));
    }

    private boolean comparesAlike(Column column) {
        if (column.isOpaque() || !Values.isOrdered(column.type())) {
            return false;
        }
        // Another encoding has another order, and a numeric without a scale has values that Flink
        // lacks.
        return column.type().is(LogicalTypeFamily.CHARACTER_STRING)
                ? conditions.holdsAnyText
                : !column.type().is(LogicalTypeRoot.DECIMAL)
                        || dialect.nativeType(column.type())
                                .equals(Optional.of(column.nativeType()));
    }

    private String ordered(Column column) {
        return dialect.ordered(quote(column.name()), column.type());
    }
}
