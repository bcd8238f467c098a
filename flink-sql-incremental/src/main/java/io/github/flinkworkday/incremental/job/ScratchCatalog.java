package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/** Shows a load's scratch tables to its own queries. */
final class ScratchCatalog extends GenericInMemoryCatalog {
    static final String NAME = TableName.OWN_PREFIX + "scratch";

    private final Map<String, Connector> connectors = new HashMap<>();

    ScratchCatalog() {
        super(NAME);
    }

    String expose(ScratchTable scratch) {
        String name = scratch.name().name();
        connectors.put(name, new Connector(scratch));
        Schema schema = Schema.newBuilder().fromRowDataType(DataTypes.of(scratch.type())).build();
        try {
            createTable(
                    new ObjectPath(DEFAULT_DB, name),
                    CatalogTable.newBuilder().schema(schema).build(),
                    true);
        } catch (TableAlreadyExistException | DatabaseNotExistException e) {
            throw new IllegalStateException(e);
        }
        return FlinkSql.name(NAME, TableName.of(DEFAULT_DB, name));
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new ConnectorFactory());
    }

    private final class ConnectorFactory
            implements DynamicTableSourceFactory, DynamicTableSinkFactory {
        @Override
        public Connector createDynamicTableSource(Context context) {
            return requireNonNull(connectors.get(context.getObjectIdentifier().getObjectName()));
        }

        @Override
        public Connector createDynamicTableSink(Context context) {
            return createDynamicTableSource(context);
        }

        @Override
        public String factoryIdentifier() {
            return NAME;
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

    private static final class Connector implements ScanTableSource, DynamicTableSink {
        private final ScratchTable scratch;

        Connector(ScratchTable scratch) {
            this.scratch = scratch;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return InputFormatProvider.of(scratch.scan());
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(scratch.sink());
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.insertOnly();
        }

        @Override
        public Connector copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "scratch table";
        }
    }
}
