package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.analysis.IncrementSource;
import io.github.flinkworkday.incremental.commit.TableEdit;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Names;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Shows what a warehouse has as Flink's tables and views, and remembers its answers. */
final class Lookups {
    /** What follows FROM in the scan that Flink last made ready to run. */
    String lastScan = "";

    private final Session session;
    private final String catalogName;
    private final Map<String, Boolean> schemas = new HashMap<>();
    private final Map<TableName, Optional<StoredTable>> stored = new HashMap<>();

    Lookups(Session session, String catalogName) {
        this.session = session;
        this.catalogName = catalogName;
    }

    Session session() {
        return session;
    }

    boolean hasSchema(String schema) {
        return schemas.computeIfAbsent(schema, session.tables()::schemaExists);
    }

    /** The warehouse's own views count as tables, since Flink cannot read their SQL. */
    List<String> names(String schema, boolean onlyViews) {
        Set<String> names =
                new TreeSet<>(onlyViews ? Set.of() : session.tables().list(schema).keySet());
        session.tables()
                .records(schema)
                .forEach(
                        (table, record) -> {
                            if (KeptDefinitions.isView(record)
                                    || (KeptDefinitions.isTable(record) && !onlyViews)) {
                                names.add(table.name());
                            }
                            if (record.hasLoad()) {
                                names.add(table.name() + Names.SOURCE_SUFFIX);
                            }
                        });
        return List.copyOf(names);
    }

    Optional<StoredTable> stored(TableName name) {
        return stored.computeIfAbsent(
                name,
                unknown ->
                        session.tables()
                                .find(name)
                                .map(
                                        table ->
                                                table.isView()
                                                        ? ChangeTracking.typed(session, table)
                                                        : table));
    }

    Optional<CatalogBaseTable> table(TableName name, Catalog catalog) {
        if (session.names().isOwn(name.name())) {
            return Optional.empty();
        }
        return stored(name)
                .<CatalogBaseTable>map(this::toFlink)
                .or(() -> KeptDefinitions.read(session.tables().record(name), catalogName))
                .or(() -> incrementSource(name, catalog));
    }

    boolean isLog(TableName name) {
        return IncrementLog.behind(session, name).isPresent();
    }

    private Optional<CatalogView> incrementSource(TableName name, Catalog catalog) {
        return session.names()
                .withoutSuffix(name, Names.SOURCE_SUFFIX)
                .flatMap(table -> IncrementSource.of(session, table, catalogName, catalog));
    }

    private CatalogTable toFlink(StoredTable table) {
        // An INSERT that names only some of a log's columns needs the others to be nullable.
        boolean log = isLog(table.name());
        List<String> key = log ? List.of() : TableEdit.identity(table, false);
        Schema.Builder schema = Schema.newBuilder();
        for (Column column : table.columns()) {
            schema.column(
                    column.name(),
                    DataTypes.of(
                            column.type()
                                    .copy(
                                            log
                                                    || (column.type().isNullable()
                                                            && !key.contains(column.name())))));
        }
        if (!key.isEmpty()) {
            schema.primaryKey(key);
        }
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .options(table.record().section(Section.LOAD))
                .build();
    }
}
