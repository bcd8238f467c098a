package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** A table or view as the warehouse had it when it was looked up. */
@Internal
public final class StoredTable {
    private final TableName name;
    private final boolean view;
    private final List<Column> columns;
    private final List<String> key;
    private final TableRecord record;
    private final Dialect dialect;

    /** By the folded form of each name that they answer to. */
    private final Map<String, Column> byName = new HashMap<>();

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
        columns.forEach(column -> byName.put(dialect.fold(column.name()), column));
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
        return Optional.ofNullable(byName.get(dialect.fold(columnName)));
    }

    /**
     * This table as a load with these columns sees it: a column that loads made also answers to a
     * name that differs from its own in letter case alone.
     */
    public StoredTable seenBy(Collection<String> loaded) {
        StoredTable seen = new StoredTable(name, view, columns, key, record, dialect);
        List<String> strangers =
                loaded.stream().filter(each -> column(each).isEmpty()).collect(Collectors.toList());
        Set<String> unclaimed =
                dataColumns().stream()
                        .map(Column::name)
                        .filter(this::isMadeByLoads)
                        .collect(Collectors.toSet());
        loaded.stream().map(this::spelling).forEach(unclaimed::remove);
        for (String stranger : strangers) {
            Widening.namesake(stranger, strangers, unclaimed)
                    .map(this::requireColumn)
                    .ifPresent(old -> seen.byName.put(dialect.fold(stranger), old));
        }
        return seen;
    }

    /** Whether a load made this column, and not a person, with any client. */
    public boolean isMadeByLoads(String columnName) {
        return record.isMadeByLoads(columnName);
    }

    /** The name as the table spells it, or as it is given if the table lacks that column. */
    public String spelling(String columnName) {
        return column(columnName).map(Column::name).orElse(columnName);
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

    /** This table with a record that says the same of its columns and key. */
    public StoredTable with(TableRecord changed) {
        return new StoredTable(name, view, columns, key, changed, dialect);
    }

    public boolean keepsHistory() {
        return record.has(TableRecord.Flag.HISTORY);
    }

    public boolean marksDeletes() {
        return record.has(TableRecord.Flag.SOFT_DELETES)
                && column(Bookkeeping.DELETED_AT).isPresent();
    }

    /** Whether commits fill this column, and not the rows that they are given. */
    public boolean isBookkeeping(String columnName) {
        return (columnName.equals(Bookkeeping.LOADED_AT) && record.has(TableRecord.Flag.STAMPED))
                || (marksDeletes() && columnName.equals(Bookkeeping.DELETED_AT))
                || (keepsHistory()
                        && (columnName.equals(Bookkeeping.START_AT)
                                || columnName.equals(Bookkeeping.END_AT)));
    }

    /** The columns that are not {@linkplain #isBookkeeping bookkeeping}. */
    public List<Column> dataColumns() {
        return columns.stream()
                .filter(column -> !isBookkeeping(column.name()))
                .collect(Collectors.toList());
    }

    /** The types of the {@link #dataColumns}. */
    public RowType dataType() {
        return Column.rowType(dataColumns());
    }

    /**
     * The column that has a value in the rows that are deleted or old versions, if it keeps such
     * rows.
     */
    public Optional<String> endColumn() {
        if (keepsHistory()) {
            return Optional.of(Bookkeeping.END_AT);
        }
        return marksDeletes() ? Optional.of(Bookkeeping.DELETED_AT) : Optional.empty();
    }

    /** The condition for {@code t} to be a row of the table as it is now. */
    public String live() {
        return endColumn().map(end -> "t." + quote(end) + " IS NULL").orElse("TRUE");
    }
}
