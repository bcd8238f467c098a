package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Reads and writes the warehouse's tables, and hands those with a connector to their factory. */
final class WarehouseTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    /** The connectors of this project resolve references themselves, where they use them. */
    private static final String OWN_PACKAGES = "io.github.flinkworkday.";

    private final IncrementalCatalog catalog;

    WarehouseTableFactory(IncrementalCatalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        if (hasConnector(context)) {
            DynamicTableSourceFactory factory = discover(DynamicTableSourceFactory.class, context);
            return OffsetSource.of(
                    factory,
                    context,
                    added -> factory.createDynamicTableSource(contextFor(factory, context, added)));
        }
        return catalog.lookUp(
                lookups ->
                        WarehouseTableSource.of(
                                lookups, stored(lookups, context), context.getConfiguration()));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        if (hasConnector(context)) {
            DynamicTableSinkFactory factory = discover(DynamicTableSinkFactory.class, context);
            return factory.createDynamicTableSink(contextFor(factory, context, Map.of()));
        }
        return catalog.lookUp(
                lookups -> {
                    StoredTable table = stored(lookups, context);
                    if (table.isView()) {
                        throw invalid("%s is a view, and cannot be written.", table.name());
                    }
                    return new WarehouseTableSink(
                            catalog.warehouse(),
                            table,
                            lookups.isLog(table.name()),
                            new Conditions(lookups.session(), table));
                });
    }

    @Override
    public String factoryIdentifier() {
        return IncrementalCatalogFactory.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private static StoredTable stored(Lookups lookups, Context context) {
        TableName name =
                TableName.of(
                        context.getObjectIdentifier().getDatabaseName(),
                        context.getObjectIdentifier().getObjectName());
        return lookups.stored(name)
                .orElseThrow(() -> invalid("The warehouse has no table %s.", name));
    }

    private static boolean hasConnector(Context context) {
        return context.getCatalogTable().getOptions().containsKey(FactoryUtil.CONNECTOR.key());
    }

    private static <T extends DynamicTableFactory> T discover(Class<T> type, Context context) {
        return FactoryUtil.discoverFactory(
                context.getClassLoader(),
                type,
                context.getCatalogTable().getOptions().get(FactoryUtil.CONNECTOR.key()));
    }

    private static Context contextFor(Factory factory, Context context, Map<String, String> added) {
        Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
        options.keySet().removeIf(LoadDefinition::isLoadOption);
        options.putAll(added);
        if (!factory.getClass().getName().startsWith(OWN_PACKAGES)) {
            options.replaceAll((key, value) -> Secrets.resolveWithin(value));
        }
        return new FactoryUtil.DefaultDynamicTableContext(
                context.getObjectIdentifier(),
                context.getCatalogTable().copy(options),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }
}
