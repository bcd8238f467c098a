package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** The changes of an ALTER TABLE to a table in the warehouse. None loses a value unasked. */
final class ColumnChanges {
    private final Tables tables;
    private final TableName name;
    private final Alteration alteration;

    ColumnChanges(Session session, TableName name) {
        this.tables = session.tables();
        this.alteration = session.alter(name);
        this.name = name;
    }

    void apply(TableChange change) {
        StoredTable table = tables.require(name);
        if (change instanceof TableChange.AddColumn) {
            add((TableChange.AddColumn) change);
        } else if (change instanceof TableChange.ModifyPhysicalColumnType) {
            TableChange.ModifyPhysicalColumnType modify =
                    (TableChange.ModifyPhysicalColumnType) change;
            widen(
                    dataColumn(table, modify.getOldColumn().getName()),
                    modify.getNewType().getLogicalType());
        } else if (change instanceof TableChange.DropColumn) {
            alteration.dropColumn(
                    dataColumn(table, ((TableChange.DropColumn) change).getColumnName()).name());
        } else if (change instanceof TableChange.AddUniqueConstraint) {
            tables.setKey(
                    table, ((TableChange.AddUniqueConstraint) change).getConstraint().getColumns());
        } else if (change instanceof TableChange.ModifyUniqueConstraint) {
            tables.setKey(
                    table,
                    ((TableChange.ModifyUniqueConstraint) change).getNewConstraint().getColumns());
        } else if (!(change instanceof TableChange.SetOption)
                && !(change instanceof TableChange.ResetOption)) {
            throw invalid(
                    "ALTER TABLE can add, widen or drop a column of %s, add or modify its primary key, and set or reset options. Make other changes with the warehouse's own client.",
                    name);
        }
    }

    private void add(TableChange.AddColumn change) {
        String column = change.getColumn().getName();
        LogicalType type = change.getColumn().getDataType().getLogicalType();
        if (!type.isNullable() || change.getPosition() != null) {
            throw invalid(
                    "The new column '%s' of %s must allow NULL, and comes last: the rows that are there have no value for it.",
                    column, name);
        }
        alteration.addColumn(column, type, null);
        tables.save(name, tables.record(name).withDeclared(only(column, type)));
    }

    private void widen(Column column, LogicalType type) {
        if (!Widening.holds(type, column.type())) {
            throw invalid(
                    "Column '%s' of %s has type %s, and %s cannot hold all of its values.",
                    column.name(), name, column.type().copy(true), type.copy(true));
        }
        TableRecord record = tables.record(name);
        RowType widened = only(column.name(), type);
        boolean persons = !tables.require(name).isMadeByLoads(column.name());
        alteration.changeType(column, type, true);
        tables.save(name, persons ? record.withDeclared(widened) : record.withTypes(widened));
    }

    private Column dataColumn(StoredTable table, String column) {
        if (table.isBookkeeping(column)) {
            throw invalid("Loads need the column '%s' of %s as it is.", column, name);
        }
        return table.requireColumn(column);
    }

    private static RowType only(String column, LogicalType type) {
        return RowType.of(new LogicalType[] {type}, new String[] {column});
    }
}
