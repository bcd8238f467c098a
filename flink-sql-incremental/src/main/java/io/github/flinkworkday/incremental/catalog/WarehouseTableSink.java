package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.commit.TableEdit;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** INSERT, UPDATE, DELETE and TRUNCATE on a warehouse table or an increment log. */
final class WarehouseTableSink
        implements DynamicTableSink,
                SupportsTruncate,
                SupportsDeletePushDown,
                SupportsRowLevelDelete,
                SupportsRowLevelUpdate {
    private final Warehouse warehouse;
    private final StoredTable table;
    private final boolean isLog;
    private final Conditions conditions;
    private EditSink.Operation operation = EditSink.Operation.INSERT;
    private List<String> updated = List.of();
    private String deleteWhere = "TRUE";

    WarehouseTableSink(
            Warehouse warehouse, StoredTable table, boolean isLog, Conditions conditions) {
        this.warehouse = warehouse;
        this.table = table;
        this.isLog = isLog;
        this.conditions = conditions;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (!context.isBounded() && !isLog) {
            throw invalid(
                    "An INSERT into %s is committed when its job ends. Run it after SET 'execution.runtime-mode' = 'batch'.",
                    table.name());
        }
        RowType type = Column.rowType(table.columns());
        List<String> inserted =
                context.getTargetColumns()
                        .filter(paths -> paths.length > 0)
                        .map(
                                paths ->
                                        Arrays.stream(paths)
                                                .map(path -> type.getFieldNames().get(path[0]))
                                                .distinct()
                                                .collect(Collectors.toList()))
                        .orElse(type.getFieldNames());
        return SinkV2Provider.of(
                new EditSink(
                        warehouse,
                        table.name(),
                        type,
                        operation,
                        operation == EditSink.Operation.UPDATE ? updated : inserted),
                1);
    }

    @Override
    public RowLevelUpdateInfo applyRowLevelUpdate(
            List<org.apache.flink.table.catalog.Column> columns,
            @Nullable RowLevelModificationScanContext context) {
        operation = EditSink.Operation.UPDATE;
        updated = columns.stream().map(column -> column.getName()).collect(Collectors.toList());
        if (!Collections.disjoint(updated, identity("UPDATE"))) {
            throw invalid(
                    "UPDATE finds the rows of %s by (%s), and cannot change that. Delete the row and insert another.",
                    table.name(), String.join(", ", identity("UPDATE")));
        }
        return new RowLevelUpdateInfo() {};
    }

    @Override
    public RowLevelDeleteInfo applyRowLevelDelete(
            @Nullable RowLevelModificationScanContext context) {
        identity("DELETE with more than comparisons of columns and values");
        operation = EditSink.Operation.DELETE;
        return new RowLevelDeleteInfo() {};
    }

    @Override
    public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
        List<String> translated =
                filters.stream()
                        .flatMap(filter -> conditions.translate(filter).stream())
                        .collect(Collectors.toList());
        deleteWhere = translated.isEmpty() ? "TRUE" : String.join(" AND ", translated);
        return translated.size() == filters.size();
    }

    @Override
    public Optional<Long> executeDeletion() {
        try (Session session = warehouse.connect()) {
            return Optional.of(new TableEdit(session, table.name()).deleteWhere(deleteWhere));
        }
    }

    @Override
    public void executeTruncation() {
        try (Session session = warehouse.connect()) {
            new TableEdit(session, table.name()).truncate();
        }
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return ChangelogMode.insertOnly();
    }

    @Override
    public DynamicTableSink copy() {
        WarehouseTableSink copy = new WarehouseTableSink(warehouse, table, isLog, conditions);
        copy.operation = operation;
        copy.updated = updated;
        copy.deleteWhere = deleteWhere;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "warehouse table " + table.name();
    }

    private List<String> identity(String statement) {
        List<String> identity = TableEdit.identity(table, isLog);
        if (identity.isEmpty()) {
            throw invalid(
                    "%s needs a primary key in Flink SQL, and %s has none. Run it with the warehouse's own client.",
                    statement, table.name());
        }
        return identity;
    }
}
