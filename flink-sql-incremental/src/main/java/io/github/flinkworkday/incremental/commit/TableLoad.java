package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.log.Advance;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.log.RowCounts;
import io.github.flinkworkday.incremental.warehouse.Alteration;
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
        this.marks = IncrementLog.find(session, name).map(IncrementLog::marks).orElse(Marks.NONE);
    }

    /** Takes the table's lock, or refuses at once. The table need not exist yet. */
    public static TableLoad begin(Warehouse warehouse, TableName table, Clock clock) {
        Session session = warehouse.connect();
        try {
            checkTarget(session, table);
            session.lock(table);
            ScratchTable.dropAbandoned(session, table.schema());
            return new TableLoad(session, table, clock);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    static void checkTarget(Session session, TableName name) {
        session.tables().checkRights(name.schema());
        session.names().checkTable(name);
        session.names().checkLog(name);

        if (session.tables().find(name).filter(StoredTable::isView).isPresent()) {
            throw invalid("%s is a view, and a view cannot be a load's target.", name)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    /** A load of a stand-in, within a rehearsal's transaction. It is not to be closed. */
    static TableLoad ofStandIn(Session session, TableName standIn) {
        return new TableLoad(session, standIn, Clock.systemUTC());
    }

    /**
     * Refuses a commit for what can be told from the table and its log, without changing either.
     */
    static void checkCommit(Session session, TableName name, Commit commit) {
        TableRecord record = session.tables().record(name);
        if (record.isExternal()) {
            throw invalid(
                            "%s is a view or a table with a connector, so the warehouse cannot hold its rows.",
                            name)
                    .withRemedy(Remedy.RENAME_TABLE);
        } else if (!record.has(Flag.LOGGED)) {
            // Another table's first load may have taken the name for its log meanwhile.
            checkTarget(session, name);
        }
        Dialect dialect = session.dialect();
        boolean replaces = commit.completeScope().isPresent();
        dialect.checkRights(
                session,
                name,
                (replaces || commit.deleteFlag != null)
                        && !commit.softDeletes
                        && commit.mode != WriteMode.HISTORY);
        if (replaces && commit.key.isEmpty()) {
            dialect.checkTemporaryTables(session, name);
        }
        Optional<IncrementLog> log = IncrementLog.find(session, name, record);
        if (log.isPresent()) {
            dialect.checkRights(session, name.log(), false);
            if (commit.cursorType != null && !commit.fullRefresh) {
                log.get().checkCursorType(commit.cursorType);
            }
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

    /** The same, for rows that have a key. A value that cannot be stored is named by it. */
    public ScratchTable createScratch(RowType columns, List<String> key) {
        return ScratchTable.create(session, name.schema(), columns, key);
    }

    /**
     * Throws what a commit of such rows would, as far as that can be known without them. It changes
     * nothing, and only reads the catalog unless the table must be created or altered.
     */
    public void rehearse(RowType scratchRowType, Commit commit) {
        checkCommit(session, name, commit);
        List<Column> loaded = tables.columns(scratchRowType);
        loaded.removeIf(column -> commit.helperColumns.contains(column.name()));
        if (!new Reshape(session, name, commit, loaded).isNeedless()) {
            Rehearsal.onStandIn(session, name, scratchRowType, commit, List.of());
        }
    }

    /** In one transaction: creates or alters the table, merges the rows, and appends to the log. */
    public CommitResult commit(ScratchTable scratch, Commit commit) {
        long read = new Winners(session, name, scratch, commit).choose();
        tables.prepare(name.schema());
        try {
            return finish(session.attempt(() -> merge(scratch, commit, read)));
        } catch (IncrementalLoadException e) {
            throw session.dialect().explain(session, e, scratch, commit.key);
        }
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
                    TableRecord record = tables.record(name);
                    Reshape reshape = new Reshape(session, name, commit, columns);
                    lockLog(record, commit);
                    Instant time = record.nextCommitTime(clock.instant());
                    if (!record.isExternal()) {
                        StoredTable table = reshape.apply(null, time);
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
        if (!name.isStandIn()) {
            checkCommit(session, name, commit);
        }
        TableRecord record = tables.record(name);
        Reshape reshape = new Reshape(session, name, commit, commit.loadedColumns(scratch));
        IncrementLog log = lockLog(record, commit);
        boolean existed = tables.exists(name);
        if (existed) {
            session.dialect().lockForWriting(session, name);
        }
        Instant time = record.nextCommitTime(clock.instant());

        StoredTable table = reshape.apply(scratch, time);
        boolean wasEmpty = !existed || !session.exists(session.sql(name.original()));
        if (!wasEmpty || commit.key.isEmpty() || table.keepsHistory()) {
            session.alter(name).allowChanges();
        }

        Merge merge = new Merge(session, table, scratch, commit, time);
        reshape.refresh().ifPresent(merge::following);
        RowCounts rows =
                merge.run(read, wasEmpty).plus(new RowCounts(0, 0, 0, 0, reshape.droppedRows()));
        if (commit.fullRefresh && rows.deleted() > 0) {
            // Under another shape or key not all rows can be matched, so only the net loss counts.
            long before =
                    reshape.refresh().map(Refresh::liveRowsBefore).orElse(reshape.droppedRows());
            long after = merge.liveRows();
            commit.guard.check(
                    name, after == 0 ? rows.deleted() : before - after, before, after == 0);
        }
        // Building an index after a first load is far faster than filling it row by row.
        List<String> indexed = index(table, commit);
        if ((wasEmpty || reshape.refresh().isPresent()) && read >= ROWS_WORTH_STATISTICS) {
            session.dialect().analyze(session, name, indexed);
        }
        List<String> absent =
                table.dataColumns().stream().map(Column::name).collect(Collectors.toList());
        commit.loadedNames(scratch)
                .forEach(column -> absent.remove(table.requireColumn(column).name()));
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
        Alteration alteration = session.alter(name);
        Set<String> ranges = new LinkedHashSet<>(List.of(Tables.LOADED_AT));
        commit.completeScope()
                .flatMap(Scope::rangeColumn)
                .ifPresent(column -> ranges.add(table.requireColumn(column).name()));
        List<Column> key =
                commit.key.stream().map(table::requireColumn).collect(Collectors.toList());
        List<String> keyNames = key.stream().map(Column::name).collect(Collectors.toList());
        if (!key.isEmpty() && table.keepsHistory()) {
            alteration.index(key);
        } else if (!key.isEmpty()) {
            alteration.enforceKey(keyNames);
        }
        ranges.forEach(column -> alteration.indexForRanges(table.requireColumn(column)));
        ranges.addAll(keyNames);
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
