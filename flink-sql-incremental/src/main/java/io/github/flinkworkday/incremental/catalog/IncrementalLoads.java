package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.Explanation;
import io.github.flinkworkday.incremental.load.LoadComparison;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.load.Loads;

import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.procedure.ProcedureContext;

import javax.annotation.Nullable;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Runs and steers the loads of an {@code incremental} catalog from Java. A table is named as {@code
 * name} or {@code schema.name}. Every method waits for its work, and fails with an {@link
 * IncrementalLoadException}.
 */
@PublicEvolving
public final class IncrementalLoads {
    private final IncrementalCatalog catalog;
    private final Configuration config;

    /** Null in a procedure, which Flink does not tell the current database. */
    private final @Nullable String currentSchema;

    private IncrementalLoads(
            IncrementalCatalog catalog, Configuration config, @Nullable String currentSchema) {
        this.catalog = catalog;
        this.config = config;
        this.currentSchema = currentSchema;
    }

    /**
     * For the current catalog and database of an environment, with its configuration as it is now.
     */
    public static IncrementalLoads of(TableEnvironment environment) {
        String name = environment.getCurrentCatalog();
        Catalog current = name == null ? null : environment.getCatalog(name).orElse(null);
        if (!(current instanceof IncrementalCatalog)) {
            throw invalid(
                    "The current catalog, %s, is not of type '%s'. Switch to one that is, with USE CATALOG.",
                    name, IncrementalCatalogFactory.IDENTIFIER);
        }
        return new IncrementalLoads(
                (IncrementalCatalog) current,
                Configuration.fromMap(environment.getConfig().toMap()),
                environment.getCurrentDatabase());
    }

    static IncrementalLoads of(IncrementalCatalog catalog, ProcedureContext context) {
        StreamExecutionEnvironment callers = context.getExecutionEnvironment();
        Configuration config = Configuration.fromMap(callers.getConfiguration().toMap());
        if (callers instanceof LocalStreamEnvironment) {
            // Outside Flink's own clients, a procedure is told "local" whatever the caller set.
            catalog.sessionConfig()
                    .getOptional(DeploymentOptions.TARGET)
                    .ifPresent(target -> config.set(DeploymentOptions.TARGET, target));
        }
        return new IncrementalLoads(catalog, config, null);
    }

    /** Loads what is new in the table's sources. */
    public LoadResult run(String table) {
        return catalog.withLoads(config, loads -> loads.run(resolve(loads, table), false));
    }

    /** Reads the sources from the start, and makes that the table's contents in one commit. */
    public LoadResult fullRefresh(String table) {
        return catalog.withLoads(config, loads -> loads.run(resolve(loads, table), true));
    }

    /**
     * Runs every load of the warehouse, each after those that it reads. If one fails, those that do
     * not depend on it still run before this method throws.
     */
    public List<LoadResult> runAll() {
        return runAll(null, false);
    }

    /**
     * As {@link #runAll()}, for some loads.
     *
     * @param selection a schema, a table, {@code +table} with the loads that it reads, {@code
     *     table+} with those that read it, or several of these with semicolons between them
     */
    public List<LoadResult> runAll(String selection) {
        return runAll(selection, false);
    }

    /** As {@link #runAll()}, with a {@link #fullRefresh} of each table. */
    public List<LoadResult> fullRefreshAll() {
        return runAll(null, true);
    }

    /** As {@link #runAll(String)}, with a {@link #fullRefresh} of each table. */
    public List<LoadResult> fullRefreshAll(String selection) {
        return runAll(selection, true);
    }

    /** Compares the table with one full evaluation of its load, and changes nothing. */
    public LoadComparison verify(String table) {
        return catalog.withLoads(config, loads -> loads.verify(resolve(loads, table)));
    }

    List<Explanation> explain(String table) {
        return catalog.withLoads(config, loads -> loads.explain(resolve(loads, table)));
    }

    List<LoadResult> runAll(@Nullable String selection, boolean fullRefresh) {
        return catalog.withLoads(config, loads -> loads.runAll(selection, fullRefresh));
    }

    /**
     * Sets every mark of the table to a value such as {@code 42} or {@code 2026-03-01 08:00:00}.
     */
    public void rewind(String table, String value) {
        String zone = config.get(TableConfigOptions.LOCAL_TIME_ZONE);
        ZoneId zoneId =
                zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                        ? ZoneId.systemDefault()
                        : ZoneId.of(zone);
        TableName name = resolve(table);
        new WarehouseDestination(catalog.warehouse()).setMark(name, null, value, zoneId);
    }

    /** Makes the table's next load start over. */
    public void reset(String table) {
        new WarehouseDestination(catalog.warehouse())
                .setMark(resolve(table), null, null, ZoneOffset.UTC);
    }

    private TableName resolve(String table) {
        return catalog.withLoads(config, loads -> resolve(loads, table));
    }

    private TableName resolve(Loads loads, String table) {
        return loads.resolve(table, currentSchema, catalog.getDefaultDatabase());
    }
}
