package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Shape;

import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A scan that makes one update, and so can ask for and decode only what the query needs. */
final class SingleUpdateTableSource extends WorkdayTableSource
        implements SupportsFilterPushDown, SupportsProjectionPushDown {
    SingleUpdateTableSource(Definition definition) {
        super(definition);
    }

    /**
     * Flink still applies every filter. Those that narrow the range are also reported as accepted,
     * or the planner would merge two scans with different ranges.
     */
    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        Shape shape = definition.table.shape;
        Optional<CursorFilter> ofCursor =
                shape.cursorColumn()
                        .map(column -> new CursorFilter(column, shape.cursor().timeline));
        List<ResolvedExpression> narrowing = new ArrayList<>();
        for (ResolvedExpression filter : filters) {
            Range bounds = ofCursor.map(cursor -> cursor.bounds(filter)).orElse(Range.ALL);
            if (!bounds.equals(Range.ALL)) {
                limits = limits.intersect(bounds);
                narrowing.add(filter);
            }
        }
        return Result.of(narrowing, filters);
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
}
