package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.QueryInputFormat;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A bounded scan of a warehouse table, which asks only for the rows and columns needed. */
final class WarehouseTableSource
        implements ScanTableSource,
                SupportsFilterPushDown,
                SupportsProjectionPushDown,
                SupportsLimitPushDown {
    private final Warehouse warehouse;
    private final TableName table;
    private final List<Column> all;
    private final Conditions conditions;
    private List<Column> selected;
    private List<ResolvedExpression> where = List.of();
    private String limit = "";

    WarehouseTableSource(
            Warehouse warehouse, TableName table, List<Column> columns, Conditions conditions) {
        this.warehouse = warehouse;
        this.table = table;
        this.all = columns;
        this.selected = columns;
        this.conditions = conditions;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return InputFormatProvider.of(new QueryInputFormat(warehouse, selected, from()));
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
        List<String> names = DataType.getFieldNames(type);
        selected =
                names.stream()
                        .flatMap(name -> all.stream().filter(column -> column.name().equals(name)))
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
        WarehouseTableSource copy = new WarehouseTableSource(warehouse, table, all, conditions);
        copy.selected = selected;
        copy.where = where;
        copy.limit = limit;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "warehouse table " + table;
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
        return List.of(warehouse, Column.rowType(selected), from());
    }

    private String from() {
        return conditions.rowsWhere(where) + limit;
    }
}
