package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.log.Dataflows;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Gives a table a load, or changes it: checks the definition, and prepares table and log. */
@Internal
public final class LoadTables {
    private final Loads loads;
    private final Sources sources;
    private final Jobs jobs;

    LoadTables(Loads loads, Sources sources, Jobs jobs) {
        this.loads = loads;
        this.sources = sources;
        this.jobs = jobs;
    }

    /**
     * Does all of it or nothing.
     *
     * @param declared the table's columns as the statement leaves them; none, to take the source's
     * @param hasConnector whether the rows live outside the warehouse
     * @param first the rest of the statement, done in the same transaction
     */
    public void define(
            TableLoad target,
            TableName table,
            Map<String, String> options,
            RowType declared,
            List<String> key,
            boolean hasConnector,
            Runnable first) {
        Session session = target.session();
        List<String> loadKey = new ArrayList<>(key);
        loadKey.remove(Tables.START_AT);
        LoadDefinition load = new LoadDefinition(table, options, loadKey);
        if (hasConnector) {
            checkForConnector(load);
        }
        loads.checkOrder(load);
        SourceTypes types = new SourceTypes(load, sources, jobs);
        StoredTable existing = target.table().orElse(null);
        RowType columns =
                hasConnector
                        ? RowLoad.withoutLoadTime(declared)
                        : columns(load, types, declared, existing);
        if (!load.isPit()) {
            RowLoad.scratchType(load, types, columns);
        }
        TableRecord before = session.tables().record(table);
        LoadDefinition.of(table, before).ifPresent(previous -> checkChange(previous, load));

        session.tables().prepare(table.schema());
        session.inTransaction(
                () -> {
                    first.run();
                    if (existing != null) {
                        fitColumns(session, load, columns);
                    }
                    target.declare(
                            session.tables().columns(columns),
                            Merge.of(load.write, load.key).keepShape().build(),
                            new Bookmark("load", types.cursorType(), List.of(), false, Map.of()),
                            record ->
                                    Dataflows.declare(
                                            record.with(Section.LOAD, options).withKey(load.key),
                                            load.dataflows()));
                    IncrementLog log = IncrementLog.require(session, table);
                    // A new dataflow must not inherit an earlier row that holds for all.
                    if (load.kind != LoadDefinition.Kind.STAGE || !log.marks().equals(Marks.NONE)) {
                        Set<Dataflow> known = new HashSet<>(Dataflows.declaredIn(before));
                        known.addAll(log.marks().dataflows());
                        load.dataflows().stream()
                                .filter(flow -> !known.contains(flow))
                                .forEach(log::start);
                    }
                });
    }

    private static RowType columns(
            LoadDefinition load,
            SourceTypes types,
            RowType declared,
            @Nullable StoredTable existing) {
        Set<String> own =
                load.write == WriteMode.HISTORY
                        ? Set.of(Tables.LOADED_AT, Tables.START_AT, Tables.END_AT)
                        : Set.of(Tables.LOADED_AT);
        List<RowType.RowField> fields = new ArrayList<>(declared.getFields());
        fields.removeIf(
                field ->
                        own.contains(field.getName())
                                || (existing != null && existing.isBookkeeping(field.getName())));
        if (load.isPit()) {
            RowType columns = PitLoad.columns(load, types);
            for (RowType.RowField field : fields) {
                if (columns.getFieldIndex(field.getName()) < 0) {
                    throw invalid(
                            "Nothing would fill the column '%s' of %s. A PIT table's columns follow from its options (%s), so create it without any.",
                            field.getName(),
                            load.table,
                            String.join(", ", columns.getFieldNames()));
                }
            }
            return columns;
        }
        if (fields.isEmpty()) {
            fields.addAll(RowLoad.inferColumns(load, types).getFields());
        }
        if (load.kind == LoadDefinition.Kind.STAGE
                && fields.stream()
                        .noneMatch(
                                field ->
                                        field.getName().equals(IncrementLog.VALUE)
                                                && Widening.holds(
                                                        field.getType(), types.cursorType()))) {
            fields.removeIf(field -> field.getName().equals(IncrementLog.VALUE));
            fields.add(new RowType.RowField(IncrementLog.VALUE, types.cursorType()));
        }
        return new RowType(fields);
    }

    /** Adds the columns that the load needs, and lets a stage's cursor column follow its cursor. */
    private static void fitColumns(Session session, LoadDefinition load, RowType columns) {
        Tables tables = session.tables();
        StoredTable table = tables.require(load.table);
        for (RowType.RowField column : columns.getFields()) {
            Column stored = table.column(column.getName()).orElse(null);
            if (stored == null) {
                session.alter(load.table)
                        .addColumn(
                                column.getName(),
                                column.getType(),
                                load.isPit() ? PitLoad.noVersion(column.getType()) : null);
            } else if (column.getName().equals(IncrementLog.VALUE)
                    && !Widening.holds(stored.type(), column.getType())) {
                session.alter(load.table)
                        .changeType(
                                stored,
                                column.getType(),
                                Widening.holds(column.getType(), stored.type()));
            } else {
                continue;
            }
            tables.save(
                    load.table, tables.record(load.table).withTypes(new RowType(List.of(column))));
        }
    }

    private static void checkForConnector(LoadDefinition load) {
        if (load.key.isEmpty()) {
            throw invalid(
                    "%s has a connector, so it needs a primary key: after a failure, a load writes the same rows again.",
                    load.table);
        } else if (load.isPit()
                || load.write != WriteMode.UPSERT
                || load.deleteWhen != null
                || !load.sequenceBy.isEmpty()) {
            throw invalid(
                    "%s has a connector, so its load can only be a stage or fact that upserts, without 'load.delete-when' or 'load.sequence-by'. Keep the table in the warehouse for those.",
                    load.table);
        }
    }

    private static void checkChange(LoadDefinition old, LoadDefinition load) {
        if (old.write == WriteMode.HISTORY && load.write != WriteMode.HISTORY) {
            throw invalid(
                    "%s keeps a history, which another 'load.write' would lose. Load a new table instead.",
                    load.table);
        }
        boolean samePit =
                old.key.equals(load.key)
                        && Objects.equals(old.pitTime, load.pitTime)
                        && old.feeds.get(0).dataflow.equals(load.feeds.get(0).dataflow);
        if ((old.isPit() || load.isPit()) && !samePit) {
            throw invalid(
                    "The rows of %s follow from its hub, key and time. To change one of them, drop the table and create it again.",
                    load.table);
        }
    }
}
