package io.github.flinkworkday.connector.table;

import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A scan that makes one update, and so can ask for and decode only what the query needs. */
class SingleUpdateTableSource extends WorkdayTableSource
        implements SupportsFilterPushDown, SupportsProjectionPushDown {
    SingleUpdateTableSource(DeclaredTable definition) {
        super(definition);
    }

    /**
     * Flink still applies every filter. Those that narrow the update are also reported as accepted,
     * or the planner would merge two scans that read different rows.
     */
    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        Constants constants = constants();
        List<ResolvedExpression> accepted = new ArrayList<>();
        for (ResolvedExpression filter : filters) {
            Narrowing more = Narrowing.by(filter, definition, constants);
            if (!more.equals(Narrowing.NONE)) {
                narrowing = narrowing.and(more);
                accepted.add(filter);
            }
        }
        return Result.of(accepted, filters);
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType projectedType) {
        List<String> available = columns;
        columns =
                Arrays.stream(fields)
                        .map(path -> available.get(path[0]))
                        .collect(Collectors.toList());
        producedType = projectedType;
    }

    /** CURRENT_DATE is Flink's, whatever the table's calendar says. */
    final Constants constants() {
        return Constants.of(definition.settings, Instant.now());
    }
}
