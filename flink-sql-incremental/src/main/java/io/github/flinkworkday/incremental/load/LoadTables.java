package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LoadGraph;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.analysis.PitColumns;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.analysis.SourceTypes;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.definition.OptionReader;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.Dataflows;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.run.ChangedGroups;
import io.github.flinkworkday.incremental.run.ConnectorTarget;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Gives a table a load, or changes it: checks the definition, and prepares table and log. */
@Internal
public final class LoadTables {
    private final Session session;
    private final Sources sources;
    private final Jobs jobs;

    LoadTables(Session session, Sources sources, Jobs jobs) {
        this.session = session;
        this.sources = sources;
        this.jobs = jobs;
    }

    /** A definition that has been checked, with what its source and its kind add to it. */
    @Internal
    public static final class Plan {
        /** Those that rows fill. */
        public final RowType columns;

        private final LoadDefinition load;
        private final SourceTypes types;

        private Plan(LoadDefinition load, SourceTypes types, RowType columns) {
            this.load = load;
            this.types = types;
            this.columns = columns;
        }

        public List<String> key() {
            return load.key;
        }

        /** As they are stored: {@code load.key} has become the table's key. */
        public Map<String, String> options() {
            return load.options;
        }

        /**
         * Whether {@link #define} gives the table this column, and its type, without being asked.
         */
        public boolean makesColumn(String name) {
            return load.pit != null
                    || (load.kind == LoadDefinition.Kind.STAGE && name.equals(IncrementLog.VALUE));
        }
    }

    /**
     * Checks a definition, and changes nothing.
     *
     * @param declared the table's columns as the statement leaves them; none, to take the source's
     * @param hasConnector whether the rows live outside the warehouse
     */
    public Plan plan(
            TableName table,
            Map<String, String> options,
            RowType declared,
            List<String> declaredKey,
            boolean hasConnector) {
        List<String> typedKey = new OptionReader(table, options).names(LoadOptions.KEY);
        if (!typedKey.isEmpty() && declared.getFieldCount() > 0) {
            throw invalid(
                    "'load.key' is for a new table that takes its columns from its source. %s has columns, so give it a PRIMARY KEY.",
                    table);
        }
        Map<String, String> stored = new HashMap<>(options);
        stored.remove(LoadOptions.KEY.key());
        List<String> key = new ArrayList<>(typedKey.isEmpty() ? declaredKey : typedKey);
        key.remove(Bookkeeping.START_AT);
        if (lacksDefaultCursor(new LoadDefinition(table, stored, key))) {
            stored.put(LoadOptions.CURSOR.key(), Feed.NO_CURSOR);
        }
        LoadDefinition load = new LoadDefinition(table, stored, key);
        if (hasConnector) {
            ConnectorTarget.check(load);
        }
        if (!stored.equals(session.tables().record(table).section(TableRecord.Section.LOAD))) {
            new LoadGraph(session, sources).checkOrderWith(load);
        }
        SourceTypes types = new SourceTypes(load, sources, jobs);
        if (!typedKey.isEmpty()) {
            if (load.pit != null) {
                throw invalid(
                        "The key of %s follows from 'pit.key', so it cannot have one of its own.",
                        table);
            }
            TableName source = load.feeds.get(0).source;
            load =
                    new LoadDefinition(
                            table,
                            stored,
                            key.stream()
                                    .map(name -> types.column(source, name).getName())
                                    .collect(Collectors.toList()));
        }
        RowType columns =
                hasConnector
                        ? RowColumns.without(Bookkeeping.LOADED_AT, declared)
                        : columns(load, types, declared);
        checkColumns(load, types, columns);
        for (String name : load.key) {
            if (columns.getFieldIndex(name) < 0) {
                throw invalid(
                        "Loads fill the column '%s' of %s themselves, so it cannot be part of the key. Give it another name, through a view.",
                        name, table);
            }
        }
        if (declared.getFieldCount() == 0 && leavesKeyOpen(load)) {
            load = new LoadDefinition(table, stored, keyFor(load, columns));
        }
        new LoadAnalysis(load, sources, jobs, () -> columns).check(hasConnector);
        return new Plan(load, types, columns);
    }

    /** A PIT's cursor is its time by default, which a hub need not have. */
    private boolean lacksDefaultCursor(LoadDefinition load) {
        if (load.pit == null || load.has(LoadOptions.CURSOR) || load.namesItsChanges()) {
            return false;
        }
        String time = Identifiers.unquote(load.pit.time);
        return FlinkSql.findColumn(time, sources.columnsOf(load.pit.satellites.get(0).source))
                        .isPresent()
                && FlinkSql.findColumn(time, sources.columnsOf(load.pit.hub.source)).isEmpty();
    }

    private static boolean leavesKeyOpen(LoadDefinition load) {
        return load.kind == LoadDefinition.Kind.FACT
                && load.key.isEmpty()
                && !load.has(LoadOptions.WRITE)
                && !load.namesItsChanges();
    }

    /** A new table takes a key that the plan proves. One that exists stays as it is. */
    private List<String> keyFor(LoadDefinition load, RowType columns) {
        Optional<StoredTable> existing = session.tables().find(load.table);
        return existing.isPresent()
                ? existing.get().key()
                : new LoadAnalysis(load, sources, jobs, () -> columns).provenKey();
    }

    /**
     * Does all of it or nothing.
     *
     * @param first the rest of the statement, done in the same transaction
     */
    public void define(Plan plan, Runnable first) {
        LoadDefinition load = plan.load;
        TableName table = load.table;
        WarehouseWriter target = WarehouseWriter.within(session, table);
        boolean exists = target.table().isPresent();
        TableRecord before = session.tables().record(table);
        LoadDefinition.of(table, before).ifPresent(previous -> checkChange(previous, load));
        session.tables().prepare(table.schema());
        session.inTransaction(
                () -> {
                    target.table().ifPresent(this::forgetDroppedColumns);
                    first.run();
                    if (exists) {
                        fitColumns(plan);
                    }
                    target.declare(
                            session.tables().columns(plan.columns),
                            Merge.into(load.tableDefinition()).build(),
                            new Bookmark(
                                    "load",
                                    load.isSnapshot() ? null : plan.types.cursorType(),
                                    List.of(),
                                    false,
                                    Map.of()),
                            record ->
                                    Dataflows.declare(
                                            record.with(TableRecord.Section.LOAD, load.options)
                                                    .withKey(load.key),
                                            load.dataflows()));
                    indexGroups(plan);
                    startDataflows(load, before);
                });
    }

    /** Refuses columns that the load could not fill. */
    static void checkColumns(LoadDefinition load, SourceTypes types, RowType columns) {
        if (load.pit != null) {
            new PitColumns(load, load.pit, types).checkStored(load, columns);
        } else {
            RowColumns.scratchType(load, types, columns);
            ChangedGroups.columns(load, types, columns);
        }
    }

    private void indexGroups(Plan plan) {
        if (plan.load.pit == null && !plan.load.group.isEmpty()) {
            StoredTable table = session.tables().require(plan.load.table);
            session.alter(table.name())
                    .index(
                            ChangedGroups.columns(plan.load, plan.types, plan.columns)
                                    .getFieldNames()
                                    .stream()
                                    .map(table::requireColumn)
                                    .collect(Collectors.toList()));
        }
    }

    private void forgetDroppedColumns(StoredTable table) {
        Map<String, String> properties = table.record().properties();
        if (LogicDigests.forgetDroppedColumns(properties, table)) {
            session.tables().save(table.name(), table.record().withProperties(properties));
        }
    }

    /** A new dataflow must not inherit an earlier row that holds for all. */
    private void startDataflows(LoadDefinition load, TableRecord before) {
        IncrementLog log = IncrementLog.require(session, load.table);
        if (load.kind != LoadDefinition.Kind.STAGE || !log.marks().equals(Marks.NONE)) {
            Set<Dataflow> known = new HashSet<>(Dataflows.declaredIn(before));
            known.addAll(log.marks().dataflows());
            load.dataflows().stream().filter(flow -> !known.contains(flow)).forEach(log::start);
        }
    }

    private RowType columns(LoadDefinition load, SourceTypes types, RowType declared) {
        Optional<StoredTable> existing = session.tables().find(load.table);
        Set<String> own =
                load.write == WriteMode.HISTORY
                        ? Set.of(Bookkeeping.LOADED_AT, Bookkeeping.START_AT, Bookkeeping.END_AT)
                        : Set.of(Bookkeeping.LOADED_AT);
        List<RowType.RowField> fields = new ArrayList<>(declared.getFields());
        fields.removeIf(
                field ->
                        own.contains(field.getName())
                                || existing.filter(table -> table.isBookkeeping(field.getName()))
                                        .isPresent());
        if (load.pit != null) {
            RowType columns = new PitColumns(load, load.pit, types).all;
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
            fields.addAll(RowColumns.infer(load, types).getFields());
        }
        if (load.storesCursor()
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
    private void fitColumns(Plan plan) {
        Tables tables = session.tables();
        TableName name = plan.load.table;
        StoredTable table = tables.require(name);
        for (RowType.RowField column : plan.columns.getFields()) {
            Column stored = table.column(column.getName()).orElse(null);
            if (stored == null) {
                session.alter(name)
                        .addColumn(
                                column.getName(),
                                column.getType(),
                                plan.load.pit != null
                                        ? PitColumns.noVersion(column.getType())
                                        : null);
            } else if (column.getName().equals(IncrementLog.VALUE)
                    && !Widening.holds(stored.type(), column.getType())) {
                session.alter(name)
                        .changeType(
                                stored,
                                column.getType(),
                                Widening.holds(column.getType(), stored.type()));
            } else {
                continue;
            }
            tables.save(name, tables.record(name).withTypes(new RowType(List.of(column))));
        }
    }

    private static void checkChange(LoadDefinition old, LoadDefinition load) {
        if (old.write == WriteMode.HISTORY && load.write != WriteMode.HISTORY) {
            throw invalid(
                    "%s keeps a history, which another 'load.write' would lose. Load a new table instead.",
                    load.table);
        }
        boolean sameRows =
                old.pit == null || load.pit == null
                        ? old.pit == null && load.pit == null
                        : old.pit.hasSameRowsAs(load.pit);
        if (!sameRows) {
            throw invalid(
                    "The rows of %s follow from its hub, key and time, and from whether it has snapshots. To change one of them, drop the table and create it again.",
                    load.table);
        }
    }
}
