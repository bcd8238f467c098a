package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.update.Shape;

import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A scan of WQL that makes one update, and so can have Workday leave out rows and fields. */
final class WqlTableSource extends SingleUpdateTableSource
        implements SupportsLimitPushDown, SupportsAggregatePushDown {
    WqlTableSource(DeclaredTable definition) {
        super(definition);
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        List<ResolvedExpression> accepted =
                new ArrayList<>(super.applyFilters(filters).getAcceptedFilters());
        if (!needsWholeResponses()) {
            WqlConditions conditions =
                    new WqlConditions(
                            new ComparableFields(definition).usedBy(filters), constants());
            for (ResolvedExpression filter : filters) {
                Optional<String> condition = conditions.write(filter);
                wql = condition.map(wql::and).orElse(wql);
                if (condition.isPresent() && !accepted.contains(filter)) {
                    accepted.add(filter);
                }
            }
        }
        return Result.of(accepted, filters);
    }

    /**
     * With a key or several requests, so many rows of one response are not so many of the table.
     */
    @Override
    public void applyLimit(long limit) {
        Shape shape = definition.table.shape;
        if (definition.table.layout.key.isEmpty()
                && shape.kind() == Shape.Kind.SNAPSHOT
                && shape.splitPrompt().isEmpty()) {
            wql = wql.limitedTo(limit);
        }
    }

    /**
     * For a lone COUNT(*) the planner pushes no projection, so the scan would ask for every field.
     * It asks for one, and gives each row as a partial count of 1.
     */
    @Override
    public boolean applyAggregates(
            List<int[]> groupingSets, List<AggregateExpression> aggregates, DataType countType) {
        if (groupingSets.size() != 1
                || groupingSets.get(0).length > 0
                || aggregates.size() != 1
                || !countsRows(aggregates.get(0))) {
            return false;
        }
        columns = List.of();
        metadata = List.of();
        producedType = countType;
        givesCounts = true;
        return true;
    }

    /** The function's class is the planner's, which a connector can't see. */
    private static boolean countsRows(AggregateExpression aggregate) {
        return aggregate
                        .getFunctionDefinition()
                        .getClass()
                        .getSimpleName()
                        .equals("Count1AggFunction")
                && aggregate.getFilterExpression().isEmpty();
    }
}
