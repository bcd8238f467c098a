package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** What a person's INSERT, UPDATE or DELETE does to a table or a log, each in one transaction. */
@Internal
public final class TableEdit {
    private final Session session;
    private final TableName name;
    private final boolean isLog;
    private final ChangeTracking tracking;

    public TableEdit(Session session, TableName name) {
        this.session = session;
        this.name = name;
        this.tracking = new ChangeTracking(session, name);
        this.isLog = IncrementLog.behind(session, name).isPresent();
    }

    /** The columns that tell a table's rows apart; empty if none do. */
    public static List<String> identity(StoredTable table, boolean isLog) {
        if (table.record().has(TableRecord.Flag.OUTGROWN_KEY)) {
            return List.of();
        }
        List<String> columns = new ArrayList<>(isLog ? List.of(IncrementLog.ID) : table.key());
        if (table.keepsHistory() && !columns.isEmpty()) {
            columns.add(Bookkeeping.START_AT);
        }
        return columns;
    }

    /** Adds the rows, or replaces those of their keys. Only the given columns are written. */
    public void insert(ScratchTable scratch, List<String> columns) {
        edit(
                isLog
                        ? (table, time) -> appendToLog(scratch, columns)
                        : (table, time) -> merge(table, time, scratch, columns));
    }

    private void merge(
            StoredTable table, Instant time, ScratchTable scratch, List<String> columns) {
        List<String> key = columns.containsAll(table.key()) ? table.key() : List.of();
        Merge.Builder given =
                Merge.of(table.keepsHistory() ? WriteMode.HISTORY : WriteMode.UPSERT, key);
        scratch.type().getFieldNames().stream()
                .filter(column -> !columns.contains(column) || table.isBookkeeping(column))
                .forEach(given::helperColumn);
        Merge merge = given.build();
        new MergeRun(session, table, scratch, merge, time)
                .run(new Winners(session, name, scratch, merge).choose());
    }

    /** Sets the given columns of the stored rows that the scratch table identifies. */
    public void update(ScratchTable scratch, List<String> columns) {
        edit((table, time) -> update(table, time, scratch, columns));
    }

    private void update(
            StoredTable table, Instant time, ScratchTable scratch, List<String> columns) {
        MergeSql sql = new MergeSql(session, table, scratch);
        List<String> assignments =
                columns.stream()
                        .map(column -> quote(column) + " = " + sql.incoming(column))
                        .collect(Collectors.toList());
        if (table.isBookkeeping(Bookkeeping.LOADED_AT)
                && !columns.contains(Bookkeeping.LOADED_AT)) {
            assignments.add(quote(Bookkeeping.LOADED_AT) + " = " + literal(time));
        }
        String changed =
                String.format(
                        "%s s WHERE %s AND %s",
                        sql.scratch(), sql.sameKey(identity(table, isLog)), sql.differs(columns));
        tracking.keepOldRows(table, time, sql.target() + " t, " + changed);
        session.execute(
                String.format(
                        "UPDATE %s t SET %s FROM %s",
                        sql.target(), String.join(", ", assignments), changed));
    }

    /** Deletes the stored rows that the scratch table identifies. */
    public void delete(ScratchTable scratch) {
        edit(
                (table, time) -> {
                    MergeSql sql = new MergeSql(session, table, scratch);
                    String gone =
                            String.format(
                                    "%s s WHERE %s",
                                    sql.scratch(), sql.sameKey(identity(table, isLog)));
                    tracking.keepOldRows(table, time, sql.target() + " t, " + gone);
                    session.execute(String.format("DELETE FROM %s t USING %s", sql.target(), gone));
                });
    }

    /** Deletes the rows that meet a condition in the warehouse's SQL, and counts them. */
    public long deleteWhere(String condition) {
        return removing(
                condition,
                () -> {
                    session.alter(name).allowChanges();
                    return session.execute(
                            "DELETE FROM " + session.sql(name) + " WHERE " + condition);
                });
    }

    public void truncate() {
        removing(
                "TRUE",
                () -> {
                    session.alter(name).lockOutReaders();
                    return session.execute("TRUNCATE " + session.sql(name));
                });
    }

    private long removing(String condition, Supplier<Long> removal) {
        if (!ChangeTracking.isOn(session.tables().record(name))) {
            return session.transaction(removal);
        }
        session.lock(name);
        String gone = session.sql(name) + " t WHERE " + condition;
        BiConsumer<StoredTable, Instant> keep =
                (table, time) -> tracking.keepOldRows(table, time, gone);
        return session.transaction(
                () -> {
                    edit(keep);
                    return removal.get();
                });
    }

    /** Row by row, in order, since the later of two overrides must get the greater id. */
    private void appendToLog(ScratchTable scratch, List<String> columns) {
        IncrementLog log = IncrementLog.behind(session, name).orElseThrow();
        log.lock();
        List<Column> given = columns.stream().map(scratch::column).collect(Collectors.toList());
        String inOrder = session.sql(scratch.name()) + " ORDER BY " + session.dialect().rowId();
        session.select(given, inOrder).forEach(log.overrides()::append);
    }

    private void edit(BiConsumer<StoredTable, Instant> work) {
        boolean stamped = session.tables().record(name).has(TableRecord.Flag.STAMPED);
        if (stamped) {
            // Load times must rise in the order of their commits.
            session.lock(name);
        }
        session.inTransaction(
                () -> {
                    StoredTable table = session.tables().require(name);
                    Instant time = table.record().nextCommitTime(Instant.now());
                    if (!identity(table, isLog).isEmpty()) {
                        session.alter(name).allowChanges();
                    }
                    work.accept(table, time);
                    if (stamped) {
                        session.tables().save(name, table.record().withCommitTime(time));
                    }
                });
    }
}
