package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.load.LoadTables;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** What must change for a table or view that exists to be as it is declared. */
final class TableDifference {
    /** For an {@code ALTER TABLE}. The options and the columns that a load makes need none. */
    final List<TableChange> changes = new ArrayList<>();

    /** Everything that differs, in words. */
    final List<String> descriptions = new ArrayList<>();

    /** The table's columns that the declaration lacks, and that are to stay. */
    final List<String> keptColumns = new ArrayList<>();

    private final Declaration declared;
    private final @Nullable LoadTables.Plan plan;

    /**
     * @param plan of the declared load; null if there is none
     */
    TableDifference(
            Session session,
            String catalogName,
            Declaration declared,
            @Nullable LoadTables.Plan plan,
            boolean dropsColumns) {
        this.declared = declared;
        this.plan = plan;
        TableRecord record = session.tables().record(declared.name);
        boolean isView =
                record.isExternal()
                        ? KeptDefinitions.isView(record)
                        : session.tables()
                                .find(declared.name)
                                .map(StoredTable::isView)
                                .orElse(true);
        if (declared.isKept() != record.isExternal() || declared.isView() != isView) {
            throw invalid(
                    "%s is declared as another kind of object than the warehouse has, which cannot be altered into it. Drop that first, or choose another name.",
                    declared.name);
        }
        if (declared.isKept()) {
            descriptions.addAll(
                    KeptDefinitions.differences(
                            record,
                            KeptDefinitions.write(declared.name, declared.table, catalogName)));
        } else {
            declared.checkStorable();
            StoredTable stored = session.tables().require(declared.name);
            RowType columns = plan == null ? declared.columns() : plan.columns;
            columns.getFields().stream()
                    .filter(field -> !stored.isBookkeeping(field.getName()))
                    .forEach(field -> compareColumn(stored, field));
            compareKey(stored);
            findUndeclared(stored, columns, dropsColumns);
        }
        descriptions.addAll(
                ofOptions(
                        record.section(TableRecord.Section.LOAD),
                        plan == null ? Map.of() : plan.options()));
    }

    /** By key alone, since a value may be long, or name a secret. */
    static List<String> ofOptions(Map<String, String> before, Map<String, String> after) {
        Set<String> keys = new TreeSet<>(before.keySet());
        keys.addAll(after.keySet());
        return keys.stream()
                .filter(key -> !Objects.equals(before.get(key), after.get(key)))
                .map(key -> String.format("%s '%s'", after.containsKey(key) ? "set" : "reset", key))
                .collect(Collectors.toList());
    }

    private void compareColumn(StoredTable stored, RowType.RowField field) {
        String name = field.getName();
        LogicalType type = field.getType();
        Column column = stored.column(name).orElse(null);
        boolean madeByLoad = plan != null && plan.makesColumn(name);
        // A column may be wider than the source that it was taken from.
        boolean mayBeWider = madeByLoad || declared.columns().getFieldCount() == 0;
        TableChange change;
        if (column == null) {
            descriptions.add(String.format("add column %s %s", name, type.asSummaryString()));
            change = TableChange.add(physical(name, type));
        } else if (!Widening.holds(column.type(), type)
                || (!mayBeWider && !Widening.holds(type, column.type()))) {
            descriptions.add(
                    String.format("modify column %s %s", name, type.copy(true).asSummaryString()));
            change =
                    TableChange.modifyPhysicalColumnType(
                            physical(column.name(), column.type()), DataTypes.of(type));
        } else {
            return;
        }
        if (!madeByLoad) {
            changes.add(change);
        }
    }

    private void compareKey(StoredTable stored) {
        List<String> key =
                (plan == null ? declared.key() : plan.key())
                        .stream()
                                .filter(name -> !stored.isBookkeeping(name))
                                .map(stored::spelling)
                                .collect(Collectors.toList());
        if (Set.copyOf(key).equals(Set.copyOf(stored.key()))) {
            return;
        } else if (key.isEmpty()) {
            throw invalid(
                    "%s has the key (%s), which cannot be taken away. Declare it, or drop the table first.",
                    declared.name, String.join(", ", stored.key()));
        }
        descriptions.add(String.format("set the key (%s)", String.join(", ", key)));
        changes.add(TableChange.modify(UniqueConstraint.primaryKey("key", key)));
    }

    private void findUndeclared(StoredTable stored, RowType columns, boolean drops) {
        Set<String> wanted =
                columns.getFieldNames().stream()
                        .flatMap(name -> stored.column(name).stream())
                        .map(Column::name)
                        .collect(Collectors.toSet());
        for (String name : stored.dataType().getFieldNames()) {
            if (wanted.contains(name)) {
                continue;
            }
            if (drops) {
                descriptions.add("drop column " + name);
                changes.add(TableChange.dropColumn(name));
            } else {
                keptColumns.add(name);
            }
        }
    }

    private static org.apache.flink.table.catalog.Column physical(String name, LogicalType type) {
        return org.apache.flink.table.catalog.Column.physical(name, DataTypes.of(type));
    }
}
