package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Widening;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.literal;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;

/** Creates or alters a table so that a commit's rows fit it, inside that commit's transaction. */
final class Reshape {
    private final Session session;
    private final Tables tables;
    private final TableName name;
    private final Commit commit;
    private final List<Column> loaded;
    private final Instant time;
    private final List<String> added = new ArrayList<>();
    private final List<RowType.RowField> newTypes = new ArrayList<>();
    private long dropped;

    Reshape(Session session, TableName name, Commit commit, List<Column> loaded, Instant time) {
        this.session = session;
        this.tables = session.tables();
        this.name = name;
        this.commit = commit;
        this.loaded = loaded;
        this.time = time;
    }

    /** The table as it is afterwards. Its record is yet to be saved. */
    StoredTable apply(@Nullable StoredTable existing) {
        refuseBookkeepingNames(existing);
        TableRecord record = existing == null ? TableRecord.EMPTY : existing.record();
        boolean history = commit.mode == WriteMode.HISTORY;
        if (existing != null && existing.keepsHistory() && !history) {
            throw invalid("%s keeps a history, and the load does not. Nothing was changed.", name)
                    .withRemedy(Remedy.RESTORE_HISTORY);
        }
        if (existing == null
                || (commit.fullRefresh
                        && !commit.keepsShape
                        && !existing.keepsHistory()
                        && (commit.rebuilds || !hasSameShape(existing)))) {
            startAnew(existing);
            record = record.with(TableRecord.Section.TYPE, Map.of()).with(Flag.SOFT_DELETES, false);
        } else {
            alter(existing);
        }
        record =
                record.withTypes(new RowType(newTypes))
                        .with(Flag.STAMPED, true)
                        .with(Flag.HISTORY, history)
                        .with(
                                Flag.SOFT_DELETES,
                                commit.softDeletes || record.has(Flag.SOFT_DELETES));
        StoredTable table = tables.find(name, record).orElseThrow();
        List<String> key =
                commit.key.stream()
                        .map(column -> table.requireColumn(column).name())
                        .collect(Collectors.toList());
        return key.equals(record.key())
                ? table
                : tables.find(name, record.withKey(key)).orElseThrow();
    }

    List<String> addedColumns() {
        return added;
    }

    /** The live rows that went with the old shape or the old key. */
    long droppedRows() {
        return dropped;
    }

    private List<String> bookkeeping() {
        List<String> columns = new ArrayList<>();
        if (commit.mode == WriteMode.HISTORY) {
            columns.addAll(List.of(Tables.START_AT, Tables.END_AT));
        }
        if (commit.softDeletes) {
            columns.add(Tables.DELETED_AT);
        }
        columns.add(Tables.LOADED_AT);
        return columns;
    }

    private void refuseBookkeepingNames(@Nullable StoredTable existing) {
        Set<String> reserved =
                bookkeeping().stream().map(session.dialect()::fold).collect(Collectors.toSet());
        for (Column column : loaded) {
            if (reserved.contains(session.dialect().fold(column.name()))
                    || (existing != null
                            && !commit.fullRefresh
                            && existing.isBookkeeping(column.name()))) {
                throw invalid("Loads fill the column '%s' of %s themselves.", column.name(), name)
                        .withRemedy(Remedy.RENAME_COLUMN)
                        .withColumn(column.name());
            }
        }
    }

    private void startAnew(@Nullable StoredTable existing) {
        loaded.forEach(column -> newTypes.add(new RowType.RowField(column.name(), column.type())));
        bookkeeping()
                .forEach(column -> newTypes.add(new RowType.RowField(column, Tables.LOAD_TIME)));
        if (existing == null) {
            tables.create(name, new RowType(newTypes), List.of());
        } else {
            dropped =
                    session.number(
                            "SELECT count(*) FROM "
                                    + session.sql(name)
                                    + (existing.marksDeletes()
                                            ? " WHERE " + quote(Tables.DELETED_AT) + " IS NULL"
                                            : ""));
            session.dialect().rebuild(session, existing, new RowType(newTypes));
        }
        tables.stamp(name);
    }

    private boolean hasSameShape(StoredTable existing) {
        return existing.keepsHistory() == (commit.mode == WriteMode.HISTORY)
                && hasSameKey(existing)
                && existing.dataColumns().stream()
                        .collect(Collectors.toMap(Column::name, column -> column.type().copy(true)))
                        .equals(
                                loaded.stream()
                                        .collect(Collectors.toMap(Column::name, Column::type)));
    }

    private boolean hasSameKey(StoredTable existing) {
        Function<List<String>, Set<String>> folded =
                key -> key.stream().map(session.dialect()::fold).collect(Collectors.toSet());
        return folded.apply(existing.key()).equals(folded.apply(commit.key));
    }

    private void alter(StoredTable existing) {
        boolean history = commit.mode == WriteMode.HISTORY;
        if (history && !existing.keepsHistory() && !commit.keepsShape) {
            throw changed(name + " keeps no history, and the load asks for one.");
        }
        boolean newKey = !hasSameKey(existing);
        if (newKey && !commit.fullRefresh) {
            throw changed(
                    name
                            + " has "
                            + describeKey(existing.key())
                            + ", and the load has "
                            + describeKey(commit.key)
                            + ".");
        }
        if (!commit.keepsShape) {
            loaded.forEach(column -> fit(existing, column));
        }
        for (String column : bookkeeping()) {
            addBookkeeping(existing, column);
        }
        if (history && !existing.keepsHistory()) {
            session.dialect().dropPrimaryKey(session, name);
        }
        if (newKey) {
            // Versions under the old key have no successors under the new one.
            dropped =
                    session.execute(
                            "UPDATE "
                                    + session.sql(name)
                                    + " SET "
                                    + quote(Tables.END_AT)
                                    + " = "
                                    + literal(time)
                                    + ", "
                                    + quote(Tables.LOADED_AT)
                                    + " = "
                                    + literal(time)
                                    + " WHERE "
                                    + quote(Tables.END_AT)
                                    + " IS NULL");
        }
    }

    private void addBookkeeping(StoredTable existing, String column) {
        Optional<Column> present = existing.column(column);
        if (present.isEmpty()) {
            boolean filled = column.equals(Tables.LOADED_AT) || column.equals(Tables.START_AT);
            tables.addColumn(
                    name,
                    column,
                    Tables.LOAD_TIME,
                    filled ? time.minus(1, ChronoUnit.MICROS) : null);
        } else if (!present.get().name().equals(column)
                || !present.get().type().copy(true).equals(Tables.LOAD_TIME)) {
            throw invalid(
                            "Loads keep a column '%s' of type %s, and %s has '%s' of type %s.",
                            column,
                            Tables.LOAD_TIME,
                            name,
                            present.get().name(),
                            present.get().type())
                    .withRemedy(Remedy.RENAME_STORED_COLUMN)
                    .withColumn(present.get().name());
        }
        if (column.equals(Tables.LOADED_AT)
                && (present.isEmpty() || !existing.record().has(Flag.STAMPED))) {
            tables.stamp(name);
        }
    }

    private void fit(StoredTable existing, Column column) {
        Column stored = existing.column(column.name()).orElse(null);
        if (stored == null) {
            tables.addColumn(name, column.name(), column.type(), null);
            added.add(column.name());
            newTypes.add(new RowType.RowField(column.name(), column.type()));
            return;
        }
        Optional<LogicalType> common = Widening.common(stored.type(), column.type());
        if (common.isEmpty() && !commit.fullRefresh) {
            throw changed(
                            String.format(
                                    Locale.ROOT,
                                    "Column '%s' of %s has type %s, and the load brings %s.",
                                    stored.name(),
                                    name,
                                    stored.type(),
                                    column.type()))
                    .withColumn(stored.name());
        }
        LogicalType type = common.orElse(column.type());
        if (!type.equals(stored.type().copy(true))) {
            if (common.isEmpty()) {
                requireLosslessCast(stored, column);
            }
            tables.changeType(name, stored, type, true);
            newTypes.add(new RowType.RowField(stored.name(), type));
        }
    }

    /** A history's old versions cannot be read again, so they must survive the new type. */
    private void requireLosslessCast(Column stored, Column column) {
        String value = quote(stored.name());
        boolean lossless;
        try {
            lossless =
                    !stored.isNested()
                            && !column.isNested()
                            && !session.exists(
                                    session.sql(name)
                                            + " WHERE CAST(CAST("
                                            + value
                                            + " AS "
                                            + column.nativeType()
                                            + ") AS "
                                            + stored.nativeType()
                                            + ") IS DISTINCT FROM "
                                            + value);
        } catch (IncrementalLoadException e) {
            if (e.getKind().isTransient()) {
                throw e;
            }
            lossless = false;
        }
        if (!lossless) {
            throw invalid(
                            "The history in %s has values in column '%s' that the new type %s cannot hold as they are. Nothing was changed.",
                            name, stored.name(), column.type())
                    .withRemedy(Remedy.RENAME_STORED_COLUMN)
                    .withColumn(stored.name());
        }
    }

    private static String describeKey(List<String> key) {
        return key.isEmpty() ? "no key" : "the key (" + String.join(", ", key) + ")";
    }

    private static IncrementalLoadException changed(String what) {
        return new IncrementalLoadException(Kind.SCHEMA_CHANGED, what + " Nothing was changed.")
                .withRemedy(Remedy.FULL_REFRESH);
    }
}
