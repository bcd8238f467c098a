package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadTables;
import io.github.flinkworkday.incremental.load.Loads;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.TableChange;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** CREATE, ALTER and DROP of one table or view, each whole or not at all. */
final class TableStatements {
    private final Session session;
    private final Tables tables;
    private final String catalogName;
    private final TableName name;
    private final Supplier<Loads> loads;

    /** {@code loads} gives a new one each time, which knows nothing of the warehouse yet. */
    TableStatements(Session session, String catalogName, TableName name, Supplier<Loads> loads) {
        this.session = session;
        this.tables = session.tables();
        this.catalogName = catalogName;
        this.name = name;
        this.loads = loads;
    }

    void create(Declaration table) {
        session.names().checkTable(name);
        if (table.isKept()) {
            Map<String, String> definition = entriesOf(table);
            apply(
                    table,
                    () -> {
                        tables.forget(name);
                        tables.save(
                                name,
                                TableRecord.EMPTY.with(TableRecord.Section.FLINK, definition));
                    });
            return;
        }
        table.checkStorable();
        apply(
                table,
                () -> {
                    if (!table.hasLoad()) {
                        tables.forget(name);
                        tables.create(name, table.columns(), table.key());
                        tables.save(name, TableRecord.EMPTY.withDeclared(table.columns()));
                    }
                });
    }

    void alter(Declaration table, List<TableChange> changes) {
        refuseDerived("altered");
        loads.get().readers().noteLogicOf(name);
        if (tables.record(name).isExternal()) {
            if (!table.isKept()) {
                throw invalid("%s cannot lose its connector. Drop it, and create it again.", name);
            }
            Map<String, String> definition = entriesOf(table);
            apply(
                    table,
                    () ->
                            tables.save(
                                    name,
                                    tables.record(name)
                                            .with(TableRecord.Section.FLINK, definition)));
        } else if (tables.require(name).isView()) {
            throw invalid(
                    "%s is a view of the warehouse's own. It cannot be altered here, and a view cannot be a load's target.",
                    name);
        } else if (table.isKept()) {
            throw invalid("%s is a table in the warehouse, and cannot be given a connector.", name);
        } else {
            table.checkStorable();
            apply(table, () -> changes.forEach(new ColumnChanges(session, name)::apply));
        }
    }

    void rename(String newName) {
        refuseDerived("renamed");
        TableName renamed = name.sibling(newName);
        session.names().checkTable(renamed);
        if (tables.record(name).has(TableRecord.Flag.LOGGED)) {
            throw invalid(
                    "%s has an increment log, and loads find it by name, so it cannot be renamed. Create a view with the new name.",
                    name);
        }
        tables.rename(name, renamed);
    }

    void drop() {
        refuseDerived("dropped");
        session.lock(name);
        loads.get().readers().noteLogicOf(name);
        tables.drop(name);
    }

    private Map<String, String> entriesOf(Declaration kept) {
        Map<String, String> entries = KeptDefinitions.write(name, kept.table, catalogName);
        if (kept.table instanceof CatalogView) {
            entries.putAll(
                    loads.get().entriesFor(name, ((CatalogView) kept.table).getExpandedQuery()));
        }
        return entries;
    }

    /** Makes the change and, with it, gives the table the load that its options now define. */
    private void apply(Declaration table, Runnable change) {
        if (table.hasLoad()) {
            LoadTables loadTables = loads.get().tables();
            loadTables.define(table.plan(loadTables), change);
            return;
        }
        session.lock(name);
        session.inTransaction(
                () -> {
                    change.run();
                    TableRecord record = tables.record(name);
                    ChangeTracking tracking = new ChangeTracking(session, name);
                    if (record.hasLoad()) {
                        tables.save(
                                name,
                                tracking.end(record).with(TableRecord.Section.LOAD, Map.of()));
                    } else if (ChangeTracking.isOn(record)) {
                        Instant time = record.nextCommitTime(Instant.now());
                        tables.save(
                                name,
                                tracking.fit(tables.require(name), time).withCommitTime(time));
                    }
                });
    }

    private void refuseDerived(String done) {
        if (IncrementLog.behind(session, name).isPresent()) {
            throw invalid(
                    "%s is an increment log, and cannot be %s apart from its table. To start over, use TRUNCATE TABLE.",
                    name, done);
        } else if (ChangeTracking.behind(session, name).isPresent()
                || (!tables.exists(name) && !tables.record(name).isExternal())) {
            throw invalid(
                    "%s belongs to a load, and cannot be %s apart from its table.", name, done);
        }
    }
}
