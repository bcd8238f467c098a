package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadDefinition;
import io.github.flinkworkday.incremental.load.LoadTables;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** CREATE, ALTER and DROP of one table or view, each whole or not at all. */
final class TableStatements {
    private final Session session;
    private final String catalogName;
    private final TableName name;
    private final Supplier<LoadTables> loadTables;

    TableStatements(
            Session session, String catalogName, TableName name, Supplier<LoadTables> loadTables) {
        this.session = session;
        this.catalogName = catalogName;
        this.name = name;
        this.loadTables = loadTables;
    }

    void create(ResolvedCatalogBaseTable<?> table) {
        session.names().checkTable(name);
        if (isKept(table)) {
            Map<String, String> definition = KeptDefinitions.write(name, table, catalogName);
            apply(
                    table,
                    within -> {
                        within.tables().forget(name);
                        within.tables()
                                .save(name, TableRecord.EMPTY.with(Section.FLINK, definition));
                    });
            return;
        }
        checkStorable(table);
        boolean loaded = !loadOptions(table).isEmpty();
        if (!loaded && columns(table).getFieldCount() == 0) {
            throw invalid("%s needs columns, or a load whose source gives them.", name);
        }
        apply(
                table,
                within -> {
                    if (!loaded) {
                        Tables tables = within.tables();
                        tables.forget(name);
                        tables.create(name, columns(table), key(table));
                        tables.save(name, TableRecord.EMPTY.withDeclared(columns(table)));
                    }
                });
    }

    void alter(ResolvedCatalogBaseTable<?> table, List<TableChange> changes) {
        refuseDerived("altered");
        if (session.tables().record(name).isExternal()) {
            if (!isKept(table)) {
                throw invalid("%s cannot lose its connector. Drop it, and create it again.", name);
            }
            Map<String, String> definition = KeptDefinitions.write(name, table, catalogName);
            apply(
                    table,
                    within ->
                            within.tables()
                                    .save(
                                            name,
                                            within.tables()
                                                    .record(name)
                                                    .with(Section.FLINK, definition)));
        } else if (session.tables().require(name).isView()) {
            throw invalid(
                    "%s is a view of the warehouse's own. It cannot be altered here, and a view cannot be a load's target.",
                    name);
        } else if (isKept(table)) {
            throw invalid("%s is a table in the warehouse, and cannot be given a connector.", name);
        } else {
            checkStorable(table);
            apply(table, within -> changes.forEach(new ColumnChanges(within, name)::apply));
        }
    }

    void rename(String newName) {
        refuseDerived("renamed");
        TableName renamed = name.sibling(newName);
        session.names().checkTable(renamed);
        if (session.tables().record(name).has(TableRecord.Flag.LOGGED)) {
            throw invalid(
                    "%s has an increment log, and loads find it by name, so it cannot be renamed. Create a view with the new name.",
                    name);
        }
        session.tables().rename(name, renamed);
    }

    void drop() {
        refuseDerived("dropped");
        session.lock(name);
        session.tables().drop(name);
    }

    /** Makes the change and, with it, gives the table the load that its options now define. */
    private void apply(ResolvedCatalogBaseTable<?> table, Consumer<Session> change) {
        Map<String, String> options = loadOptions(table);
        if (options.isEmpty()) {
            session.lock(name);
            session.inTransaction(
                    () -> {
                        change.accept(session);
                        TableRecord record = session.tables().record(name);
                        if (!record.section(Section.LOAD).isEmpty()) {
                            session.tables().save(name, record.with(Section.LOAD, Map.of()));
                        }
                    });
        } else if (table instanceof CatalogView) {
            throw invalid(
                    "%s is a view, and a view cannot be a load's target. Load a table from it.",
                    name);
        } else {
            try (TableLoad target = TableLoad.begin(session.warehouse(), name, Clock.systemUTC())) {
                loadTables
                        .get()
                        .define(
                                target,
                                name,
                                options,
                                columns(table),
                                key(table),
                                isKept(table),
                                () -> change.accept(target.session()));
            }
        }
    }

    private void refuseDerived(String done) {
        if (IncrementLog.behind(session, name).isPresent()) {
            throw invalid(
                    "%s is an increment log, and cannot be %s apart from its table. To start over, use TRUNCATE TABLE.",
                    name, done);
        } else if (!session.tables().exists(name) && !session.tables().record(name).isExternal()) {
            throw invalid(
                    "%s belongs to a load, and cannot be %s apart from its table.", name, done);
        }
    }

    private void checkStorable(ResolvedCatalogBaseTable<?> table) {
        for (String key : table.getOptions().keySet()) {
            if (!LoadDefinition.isLoadOption(key)) {
                throw invalid(
                        "%s has the option '%s' but no 'connector'. A table in the warehouse takes only options that begin with load., dataflow. or pit.",
                        name, key);
            }
        }
        ResolvedSchema schema = table.getResolvedSchema();
        CatalogTable layout = (CatalogTable) table;
        if (schema.getColumnCount() != columns(table).getFieldCount()
                || !schema.getWatermarkSpecs().isEmpty()
                || layout.isPartitioned()
                || layout.getDistribution().isPresent()) {
            throw invalid(
                    "%s is to be a table in the warehouse, so it cannot have computed or metadata columns, a watermark, partitions or buckets. Compute columns in a view.",
                    name);
        }
    }

    /** Whether the warehouse keeps only the definition. */
    private static boolean isKept(ResolvedCatalogBaseTable<?> table) {
        if (!(table instanceof CatalogView) && !(table instanceof CatalogTable)) {
            throw invalid(
                    "This catalog has tables and views, but no materialized tables. Define a load instead.");
        }
        return table instanceof CatalogView
                || table.getOptions().containsKey(FactoryUtil.CONNECTOR.key());
    }

    private static Map<String, String> loadOptions(CatalogBaseTable table) {
        Map<String, String> options = new HashMap<>(table.getOptions());
        options.keySet().removeIf(key -> !LoadDefinition.isLoadOption(key));
        return options;
    }

    private static RowType columns(ResolvedCatalogBaseTable<?> table) {
        return (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    }

    private static List<String> key(ResolvedCatalogBaseTable<?> table) {
        return table.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
    }
}
