package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.log.Advance;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.log.RowCounts;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Values;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * The right to load one table, held until it is closed. The only way rows get into a table:
 *
 * <pre>{@code
 * try (TableLoad load = TableLoad.begin(warehouse, table, clock);
 *         ScratchTable scratch = load.createScratch(rowType)) {
 *     rowsAfter(load.marks().of(Dataflow.DEFAULT)).sinkTo(scratch.sink());
 *     env.execute();
 *     load.commit(scratch, Commit.of(WriteMode.UPSERT, key).progress(progress));
 * }
 * }</pre>
 *
 * <p>One load may commit several times, each time with a new scratch table.
 */
@Internal
public final class TableLoad implements AutoCloseable {
    /** A first load of fewer rows is planned well enough without statistics. */
    private static final int ROWS_WORTH_STATISTICS = 10_000;

    private final Session session;
    private final Tables tables;
    private final TableName name;
    private final Clock clock;
    private Instant started;
    private Marks marks;

    private TableLoad(Session session, TableName name, Clock clock) {
        this.session = session;
        this.tables = session.tables();
        this.name = name;
        this.clock = clock;
        this.started = clock.instant();
        checkTarget(session, name);
        session.lock(name);

        ScratchTable.dropAbandoned(session, name.schema());
        this.marks = IncrementLog.find(session, name).map(IncrementLog::marks).orElse(Marks.NONE);
    }

    /** Takes the table's lock, or refuses at once. The table need not exist yet. */
    public static TableLoad begin(Warehouse warehouse, TableName table, Clock clock) {
        Session session = warehouse.connect();
        try {
            return new TableLoad(session, table, clock);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    static void checkTarget(Session session, TableName name) {
        session.names().checkTable(name);
        session.names().checkLog(name);

        if (session.tables().find(name).filter(StoredTable::isView).isPresent()) {
            throw invalid("%s is a view, and a view cannot be a load's target.", name)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    public Session session() {
        return session;
    }

    /** The table as it is now. */
    public Optional<StoredTable> table() {
        return tables.find(name);
    }

    /** The marks when this load began, or after its last commit. */
    public Marks marks() {
        return marks;
    }

    /** What commits stored with the table. Empty once the table has been dropped, by any means. */
    public Map<String, String> properties() {
        return tables.record(name).section(Section.PROPERTY);
    }

    public ScratchTable createScratch(RowType columns) {
        return ScratchTable.create(session, name.schema(), columns);
    }

    /** In one transaction: creates or alters the table, merges the rows, and appends to the log. */
    public CommitResult commit(ScratchTable scratch, Commit commit) {
        long read = new Winners(session, name, scratch, commit).choose();
        tables.prepare(name.schema());
        return finish(session.transaction(() -> merge(scratch, commit, read)));
    }

    /**
     * For a table with a connector: leaves one row per key in the scratch table, has {@code write}
     * copy them there, and only then appends to the log.
     */
    public CommitResult commitElsewhere(ScratchTable scratch, Commit commit, Runnable write) {
        RowCounts rows = RowCounts.onlyRead(new Winners(session, name, scratch, commit).choose());
        if (rows.read() > 0 || commit.fullRefresh) {
            write.run();
        }
        return finish(
                session.transaction(
                        () -> {
                            TableRecord record = tables.record(name);
                            IncrementLog log = lockLog(record, commit);
                            Marks after =
                                    record(
                                            log,
                                            record,
                                            commit,
                                            record.nextCommitTime(clock.instant()),
                                            rows);
                            return new CommitResult(rows, marks, after, List.of(), List.of());
                        }));
    }

    /**
     * Makes the table ready for such commits without loading anything: creates it or adds what it
     * lacks, and creates its log. Runs in the caller's transaction, if there is one.
     */
    public void declare(List<Column> columns, Commit commit, UnaryOperator<TableRecord> edit) {
        session.inTransaction(
                () -> {
                    StoredTable existing = table().orElse(null);
                    TableRecord record = tables.record(name);
                    lockLog(record, commit);
                    Instant time = record.nextCommitTime(clock.instant());
                    if (!record.isExternal()) {
                        StoredTable table =
                                new Reshape(session, name, commit, columns, time).apply(existing);
                        index(table, commit);
                        record = table.record();
                    }
                    tables.save(
                            name, edit.apply(record.with(Flag.LOGGED, true).withCommitTime(time)));
                });
    }

    @Override
    public void close() {
        session.close();
    }

    private CommitResult finish(CommitResult result) {
        marks = result.marksAfter();
        started = clock.instant();
        return result;
    }

    private CommitResult merge(ScratchTable scratch, Commit commit, long read) {
        StoredTable existing = table().orElse(null);
        TableRecord record = tables.record(name);
        if (record.isExternal()) {
            throw invalid(
                            "%s is a view or a table with a connector, so the warehouse cannot hold its rows.",
                            name)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
        if (!record.has(Flag.LOGGED)) {
            // Another table's first load may have taken the name for its log meanwhile.
            checkTarget(session, name);
        }
        IncrementLog log = lockLog(record, commit);
        if (existing != null) {
            session.dialect().lockForWriting(session, name);
        }
        Instant time = record.nextCommitTime(clock.instant());
        List<Column> loaded = commit.loadedColumns(scratch);
        Reshape reshape = new Reshape(session, name, commit, loaded, time);
        StoredTable table = reshape.apply(existing);
        boolean wasEmpty = !session.exists(session.sql(name));
        Merge merge = new Merge(session, table, scratch, commit, time);
        long dropped = reshape.droppedRows();
        RowCounts rows = merge.run(read, wasEmpty).plus(new RowCounts(0, 0, 0, 0, dropped));
        if (commit.fullRefresh && rows.deleted() > 0) {
            // Rows that went with the old shape cannot be matched, so only the net loss counts.
            boolean emptied = !merge.hasLiveRows();
            commit.guard.check(
                    name, emptied ? rows.deleted() : dropped - rows.inserted(), dropped, emptied);
        }
        // Building an index after a first load is far faster than filling it row by row.
        List<String> indexed = index(table, commit);
        if (wasEmpty && rows.inserted() >= ROWS_WORTH_STATISTICS) {
            session.dialect().analyze(session, name, indexed);
        }
        List<String> absent =
                table.dataColumns().stream().map(Column::name).collect(Collectors.toList());
        loaded.forEach(column -> absent.remove(table.requireColumn(column.name()).name()));
        TableRecord after = table.record().withRowsLeft(session.exists(session.sql(name)));
        return new CommitResult(
                rows,
                marks,
                record(log, after, commit, time, rows),
                reshape.addedColumns(),
                absent);
    }

    /** Lets merges find keys, sweeps their range, and later loads what has changed. */
    private List<String> index(StoredTable table, Commit commit) {
        Dialect dialect = session.dialect();
        Set<String> ranges = new LinkedHashSet<>(List.of(Tables.LOADED_AT));
        commit.completeScope().flatMap(Scope::rangeColumn).ifPresent(ranges::add);
        if (!commit.key.isEmpty() && table.keepsHistory()) {
            dialect.index(
                    session,
                    name,
                    commit.key.stream().map(table::requireColumn).collect(Collectors.toList()));
        } else if (!commit.key.isEmpty()) {
            dialect.enforceKey(session, name, commit.key);
        }
        ranges.forEach(
                column -> dialect.indexForRanges(session, name, table.requireColumn(column)));
        ranges.addAll(commit.key);
        return List.copyOf(ranges);
    }

    private IncrementLog lockLog(TableRecord record, Commit commit) {
        Optional<IncrementLog> log = IncrementLog.find(session, name, record);
        log.ifPresent(IncrementLog::lock);
        if (!log.map(IncrementLog::marks).orElse(Marks.NONE).equals(marks)) {
            throw new IncrementalLoadException(
                    Kind.BUSY,
                    "The increment log of "
                            + name
                            + " was edited while the load ran. The edit stands, and the load was not recorded; run it again.");
        }
        if (log.isPresent()) {
            return commit.cursorType == null
                    ? log.get()
                    : log.get().holding(commit.cursorType, commit.fullRefresh);
        }
        if (!record.has(Flag.LOGGED) && !record.isExternal()) {
            // What a dropped table of this name left behind.
            tables.forget(name);
        }
        return IncrementLog.create(
                session,
                name,
                commit.cursorType == null ? VarCharType.STRING_TYPE : commit.cursorType);
    }

    private Marks record(
            IncrementLog log, TableRecord record, Commit commit, Instant time, RowCounts rows) {
        Marks before = commit.fullRefresh || commit.restartsMark ? Marks.NONE : log.marks();
        List<Advance> made =
                commit.progress.isEmpty()
                        ? List.of(new Advance(Dataflow.DEFAULT, null, null, null))
                        : commit.progress;
        Duration duration = Duration.between(started, clock.instant());
        for (Advance progress : made) {
            Object mark = Values.greatest(before.of(progress.dataflow()), progress.mark());
            log.append(
                    new Advance(progress.dataflow(), progress.from(), progress.to(), mark),
                    commit.origin,
                    time,
                    progress == made.get(made.size() - 1) ? rows : null,
                    duration);
        }
        Map<String, String> properties =
                commit.fullRefresh ? new HashMap<>() : record.section(Section.PROPERTY);
        commit.properties.forEach((key, value) -> properties.compute(key, (unused, old) -> value));
        tables.save(
                name,
                record.with(Flag.LOGGED, true)
                        .with(Section.PROPERTY, properties)
                        .withCommitTime(time));
        return log.marks();
    }
}
