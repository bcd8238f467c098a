package io.github.flinkworkday.connector.catalog;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

import java.time.Clock;
import java.util.Set;

/** {@code 'type' = 'workday'}. */
@Internal
public final class WorkdayCatalogFactory implements CatalogFactory {
    @Override
    public String factoryIdentifier() {
        return "workday";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return CatalogOptions.KNOWN;
    }

    /**
     * The catalog checks its options when it is opened: Flink would add them all to an error from
     * here.
     */
    @Override
    public Catalog createCatalog(Context context) {
        return new WorkdayCatalog(
                context.getName(), new CatalogOptions(context.getOptions()), Clock.systemUTC());
    }
}
