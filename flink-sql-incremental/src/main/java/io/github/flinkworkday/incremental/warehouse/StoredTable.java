package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A table or view as the warehouse had it when it was looked up. */
@Internal
public final class StoredTable {
    private final TableName name;
    private final boolean view;
    private final List<Column> columns;
    private final List<String> key;
    private final TableRecord record;
    private final Dialect dialect;

    StoredTable(
            TableName name,
            boolean view,
            List<Column> columns,
            List<String> key,
            TableRecord record,
            Dialect dialect) {
        this.name = name;
        this.view = view;
        this.columns = List.copyOf(columns);
        this.key = List.copyOf(key);
        this.record = record;
        this.dialect = dialect;
    }

    /** As the warehouse spells it. */
    public TableName name() {
        return name;
    }

    public boolean isView() {
        return view;
    }

    public List<Column> columns() {
        return columns;
    }

    /** The column that the warehouse takes this name for. */
    public Optional<Column> column(String columnName) {
        String wanted = dialect.fold(columnName);
        return columns.stream()
                .filter(column -> dialect.fold(column.name()).equals(wanted))
                .findFirst();
    }

    public Column requireColumn(String columnName) {
        return column(columnName)
                .orElseThrow(() -> invalid("%s has no column '%s'.", name, columnName));
    }

    /** The columns that identify a row, or in a history the versions of one. May be empty. */
    public List<String> key() {
        return key;
    }

    public TableRecord record() {
        return record;
    }

    public boolean keepsHistory() {
        return record.has(TableRecord.Flag.HISTORY);
    }

    public boolean marksDeletes() {
        return record.has(TableRecord.Flag.SOFT_DELETES) && column(Tables.DELETED_AT).isPresent();
    }

    /** Whether commits fill this column, and not the rows that they are given. */
    public boolean isBookkeeping(String columnName) {
        return (columnName.equals(Tables.LOADED_AT) && record.has(TableRecord.Flag.STAMPED))
                || (marksDeletes() && columnName.equals(Tables.DELETED_AT))
                || (keepsHistory()
                        && (columnName.equals(Tables.START_AT)
                                || columnName.equals(Tables.END_AT)));
    }

    /** The columns that are not {@linkplain #isBookkeeping bookkeeping}. */
    public List<Column> dataColumns() {
        return columns.stream()
                .filter(column -> !isBookkeeping(column.name()))
                .collect(Collectors.toList());
    }

    /** The types of the {@link #dataColumns}. */
    public RowType dataType() {
        return Tables.rowType(dataColumns());
    }
}
