package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.job.AggregatePushDown;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.QueryInputFormat;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A bounded scan of a warehouse table, which asks only for the rows, columns and aggregates needed.
 */
class WarehouseTableSource
        implements ScanTableSource,
                SupportsFilterPushDown,
                SupportsProjectionPushDown,
                SupportsLimitPushDown {
    private final Warehouse warehouse;
    private final StoredTable table;
    private final Conditions conditions;
    private final Lookups lookups;

    private List<Column> selected;
    private List<ResolvedExpression> where = List.of();
    private String limit = "";
    private @Nullable Aggregation aggregation;

    static WarehouseTableSource of(Lookups lookups, StoredTable table, ReadableConfig config) {
        WarehouseTableSource source = new WarehouseTableSource(lookups, table);
        return AggregatePushDown.isSafe(Column.rowType(table.columns()), config)
                ? new Aggregating(source)
                : source;
    }

    private WarehouseTableSource(Lookups lookups, StoredTable table) {
        this.warehouse = lookups.session().warehouse();
        this.table = table;
        this.conditions = new Conditions(lookups.session(), table);
        this.lookups = lookups;

        this.selected = table.columns();
    }

    private WarehouseTableSource(WarehouseTableSource original) {
        this.warehouse = original.warehouse;
        this.table = original.table;
        this.conditions = original.conditions;
        this.lookups = original.lookups;
        this.selected = original.selected;
        this.where = original.where;
        this.limit = original.limit;
        this.aggregation = original.aggregation;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        lookups.lastScan = from();
        return InputFormatProvider.of(new QueryInputFormat(warehouse, columns(), from()));
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        List<ResolvedExpression> accepted = new ArrayList<>();
        List<ResolvedExpression> remaining = new ArrayList<>();
        for (ResolvedExpression filter : filters) {
            (conditions.translate(filter).isPresent() ? accepted : remaining).add(filter);
        }
        where = Stream.concat(where.stream(), accepted.stream()).collect(Collectors.toList());

        return Result.of(accepted, remaining);
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType type) {
        selected =
                DataType.getFieldNames(type).stream()
                        .map(table::requireColumn)
                        .collect(Collectors.toList());
    }

    @Override
    public void applyLimit(long rows) {
        limit = " LIMIT " + rows;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public DynamicTableSource copy() {
        return new WarehouseTableSource(this);
    }

    @Override
    public String asSummaryString() {
        return "warehouse table " + table.name();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WarehouseTableSource
                && identity().equals(((WarehouseTableSource) other).identity());
    }

    @Override
    public int hashCode() {
        return identity().hashCode();
    }

    private List<Object> identity() {
        return List.of(warehouse, Column.rowType(columns()), from());
    }

    private List<Column> columns() {
        return aggregation == null ? selected : aggregation.columns;
    }

    private String from() {
        String rows = conditions.rowsWhere(where);
        return (aggregation == null ? rows : aggregation.over(rows)) + limit;
    }

    private static final class Aggregating extends WarehouseTableSource
            implements SupportsAggregatePushDown {
        Aggregating(WarehouseTableSource original) {
            super(original);
        }

        @Override
        public boolean applyAggregates(
                List<int[]> groupingSets, List<AggregateExpression> calls, DataType type) {
            if (groupingSets.size() != 1 || !super.limit.isEmpty() || super.aggregation != null) {
                return false;
            }
            List<Column> groups =
                    Arrays.stream(groupingSets.get(0))
                            .mapToObj(super.selected::get)
                            .collect(Collectors.toList());
            super.aggregation =
                    Aggregation.of(
                                    super.conditions,
                                    groups,
                                    calls,
                                    type.getLogicalType().getChildren())
                            .orElse(null);
            return super.aggregation != null;
        }

        @Override
        public DynamicTableSource copy() {
            return new Aggregating(this);
        }
    }
}
