package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.flink.LakeLibraries;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableReader;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A lake's tables as a catalog that only reads. The base class answers for what a lake has none of,
 * such as functions and statistics.
 */
final class LakeSqlCatalog extends GenericInMemoryCatalog {
    private static final String DEFAULT_SCHEMA = "default";

    private final Address address;
    private final TableReader reader;

    /** The planner asks for a table many times in one statement. */
    private final Map<ObjectPath, Optional<RowType>> columns = new HashMap<>();

    LakeSqlCatalog(String name, Address address) {
        super(name, DEFAULT_SCHEMA);
        this.address = address;
        this.reader = Failures.blamingInput(() -> LakeLibraries.readerAt(address));
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new TableFactory());
    }

    @Override
    public List<String> listDatabases() {
        return Stream.concat(Stream.of(DEFAULT_SCHEMA), reader.schemas().stream())
                .distinct()
                .toList();
    }

    @Override
    public boolean databaseExists(String database) {
        return database.equals(DEFAULT_SCHEMA) || storedSchema(database).isPresent();
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return storedSchema(database).map(reader::tablesIn).orElse(List.of());
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return columnsOf(path).isPresent();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        RowType type =
                columnsOf(path).orElseThrow(() -> new TableNotExistException(getName(), path));
        Schema schema =
                Schema.newBuilder()
                        .fromRowDataType(TypeConversions.fromLogicalToDataType(type))
                        .build();
        return CatalogTable.newBuilder().schema(schema).build();
    }

    private Optional<RowType> columnsOf(ObjectPath path) {
        if (!columns.containsKey(path)) {
            boolean hasSchema = storedSchema(path.getDatabaseName()).isPresent();
            columns.put(path, hasSchema ? reader.columns(nameOf(path)) : Optional.empty());
        }
        return columns.getOrDefault(path, Optional.empty());
    }

    /** Folders have their names in lower case, whatever the pipeline file wrote. */
    private Optional<String> storedSchema(String database) {
        List<String> schemas = reader.schemas();
        return schemas.contains(database)
                ? Optional.of(database)
                : schemas.stream().filter(database::equalsIgnoreCase).findFirst();
    }

    private void requireDatabase(String database) throws DatabaseNotExistException {
        if (!databaseExists(database)) {
            throw new DatabaseNotExistException(getName(), database);
        }
    }

    private static TableName nameOf(ObjectPath path) {
        return TableName.of(path.getDatabaseName(), path.getObjectName());
    }

    @Override
    public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists) {
        throw onlyReads();
    }

    @Override
    public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade) {
        throw onlyReads();
    }

    @Override
    public void alterDatabase(String name, CatalogDatabase database, boolean ignoreIfNotExists) {
        throw onlyReads();
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists) {
        throw onlyReads();
    }

    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists) {
        throw onlyReads();
    }

    @Override
    public void renameTable(ObjectPath path, String name, boolean ignoreIfNotExists) {
        throw onlyReads();
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) {
        throw onlyReads();
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists) {
        throw onlyReads();
    }

    @Override
    public void createModel(ObjectPath path, CatalogModel model, boolean ignoreIfExists) {
        throw onlyReads();
    }

    @Override
    public Procedure getProcedure(ObjectPath path) {
        throw onlyReads();
    }

    private static ExplainedException onlyReads() {
        return ExplainedException.wrongInput(
                "sql only reads a lake, whose tables are written by run. For a table, view or function of this script, write CREATE TEMPORARY. For lasting ones and for loads, give --warehouse a DuckDB file or PostgreSQL.");
    }

    private final class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
        @Override
        public DynamicTableSource createDynamicTableSource(Context context) {
            if (context.getConfiguration().getOptional(RestOptions.ADDRESS).isPresent()) {
                throw ExplainedException.wrongInput(
                        "sql reads a lake's tables only in its own process. Leave out --cluster.");
            }
            return new LakeSource(
                    address,
                    nameOf(context.getObjectIdentifier().toObjectPath()),
                    (RowType) context.getPhysicalRowDataType().getLogicalType());
        }

        @Override
        public DynamicTableSink createDynamicTableSink(Context context) {
            throw onlyReads();
        }

        @Override
        public String factoryIdentifier() {
            return "lake";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }
    }
}
