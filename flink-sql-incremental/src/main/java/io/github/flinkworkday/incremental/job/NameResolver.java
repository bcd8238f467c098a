package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Has Flink resolve a query, to learn which tables and views it names. A plan can't tell, since it
 * has lost its views. Flink is shown each of them as a table without rows, so that it expands no
 * view and starts no connector.
 */
@Internal
public final class NameResolver extends GenericInMemoryCatalog {
    private final Catalog catalog;
    private final Set<TableName> named = new LinkedHashSet<>();

    private NameResolver(String catalogName, Catalog catalog) {
        super(catalogName);
        this.catalog = catalog;
    }

    /** Refuses a query that Flink can't resolve with this catalog alone. */
    public static Set<TableName> namedBy(
            TableName view,
            String query,
            String catalogName,
            Catalog catalog,
            ClassLoader classLoader) {
        NameResolver resolver = new NameResolver(catalogName, catalog);
        new Jobs(catalogName, resolver, new Configuration(), classLoader)
                .typeOf(query, "Cannot tell what the view " + view + " reads");
        return resolver.named;
    }

    @Override
    public boolean databaseExists(String database) {
        return database.equals(DEFAULT_DB) || catalog.databaseExists(database);
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return catalog.tableExists(path);
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        Schema schema = catalog.getTable(path).getUnresolvedSchema();
        named.add(TableName.of(path.getDatabaseName(), path.getObjectName()));
        return CatalogTable.newBuilder().schema(withoutMetadata(schema)).build();
    }

    private static Schema withoutMetadata(Schema schema) {
        Schema.Builder plain = Schema.newBuilder();
        for (Schema.UnresolvedColumn column : schema.getColumns()) {
            if (column instanceof Schema.UnresolvedMetadataColumn) {
                plain.column(
                        column.getName(), ((Schema.UnresolvedMetadataColumn) column).getDataType());
            } else {
                plain.fromColumns(List.of(column));
            }
        }
        return plain.build();
    }

    @Override
    public boolean functionExists(ObjectPath path) {
        return catalog.functionExists(path);
    }

    @Override
    public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        return catalog.getFunction(path);
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new NoRows());
    }

    private static final class NoRows implements DynamicTableSourceFactory, ScanTableSource {
        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
            return this;
        }

        @Override
        public String factoryIdentifier() {
            return "no rows";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return () -> true;
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return factoryIdentifier();
        }
    }
}
