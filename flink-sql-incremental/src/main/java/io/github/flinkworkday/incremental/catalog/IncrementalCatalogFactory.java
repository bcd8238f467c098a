package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.commit.Warehouses;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

import java.util.Set;

/** Makes the catalog of {@code CREATE CATALOG dw WITH ('type' = 'incremental', ...)}. */
@Internal
public final class IncrementalCatalogFactory implements CatalogFactory {
    public static final String IDENTIFIER = "incremental";

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(IncrementalCatalogOptions.URL);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(
                IncrementalCatalogOptions.USERNAME,
                IncrementalCatalogOptions.PASSWORD,
                IncrementalCatalogOptions.DEFAULT_DATABASE);
    }

    @Override
    public Catalog createCatalog(Context context) {
        FactoryUtil.CatalogFactoryHelper helper =
                FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validate();
        ReadableConfig options = helper.getOptions();
        Warehouse warehouse =
                Warehouses.of(
                        options.get(IncrementalCatalogOptions.URL),
                        options.get(IncrementalCatalogOptions.USERNAME),
                        options.get(IncrementalCatalogOptions.PASSWORD));
        return new IncrementalCatalog(
                context.getName(),
                options.getOptional(IncrementalCatalogOptions.DEFAULT_DATABASE)
                        .orElse(warehouse.engine().defaultSchema()),
                warehouse,
                context.getConfiguration(),
                context.getClassLoader());
    }
}
