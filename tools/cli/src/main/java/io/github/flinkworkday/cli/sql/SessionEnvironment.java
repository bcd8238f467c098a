package io.github.flinkworkday.cli.sql;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.bridge.internal.AbstractStreamTableEnvironmentImpl;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.factories.CatalogStoreFactory;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.factories.TableFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.resource.ResourceManager;
import org.apache.flink.util.FlinkUserCodeClassLoaders;
import org.apache.flink.util.MutableURLClassLoader;

import javax.annotation.Nullable;

import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * A table environment whose settings may change. Flink fixes the runtime mode when an environment
 * is made, so each change makes a new one around the same catalogs, functions, modules and jars.
 */
final class SessionEnvironment implements AutoCloseable {
    private final Configuration defaults;
    private final TableConfig config = TableConfig.getDefault();
    private final ModuleManager modules = new ModuleManager();
    private final ResourceManager resources;
    private final CatalogManager catalogs;
    private final FunctionCatalog functions;
    @Nullable private TableEnvironmentInternal current;
    @Nullable private Planner planner;
    @Nullable private StreamExecutionEnvironment jobs;
    private Consumer<StreamGraph> nextJobCheck = job -> {};

    SessionEnvironment(Configuration defaults) {
        this.defaults = defaults;
        config.addConfiguration(defaults);
        MutableURLClassLoader classLoader =
                FlinkUserCodeClassLoaders.create(new URL[0], getClass().getClassLoader(), defaults);
        resources = new ResourceManager(defaults, classLoader);
        CatalogStoreFactory stores =
                TableFactoryUtil.findAndCreateCatalogStoreFactory(defaults, classLoader);
        stores.open(TableFactoryUtil.buildCatalogStoreFactoryContext(defaults, classLoader));
        EnvironmentSettings builtIn =
                EnvironmentSettings.newInstance().withConfiguration(defaults).build();
        catalogs =
                CatalogManager.newBuilder()
                        .classLoader(classLoader)
                        .config(config)
                        .defaultCatalog(
                                builtIn.getBuiltInCatalogName(),
                                new GenericInMemoryCatalog(
                                        builtIn.getBuiltInCatalogName(),
                                        builtIn.getBuiltInDatabaseName()))
                        .catalogStoreHolder(
                                CatalogStoreHolder.newBuilder()
                                        .catalogStore(stores.createCatalogStore())
                                        .factory(stores)
                                        .config(config)
                                        .classloader(classLoader)
                                        .build())
                        .build();
        functions = new FunctionCatalog(config, resources, catalogs, modules);
    }

    TableEnvironmentInternal tables() {
        if (current == null) {
            ClassLoader classLoader = resources.getUserClassLoader();
            jobs = new CheckingEnvironment(settings(), classLoader);
            Executor executor =
                    AbstractStreamTableEnvironmentImpl.lookupExecutor(classLoader, jobs);
            planner =
                    PlannerFactoryUtil.createPlanner(
                            executor, config, classLoader, modules, catalogs, functions);
            current =
                    new StreamTableEnvironmentImpl(
                            catalogs,
                            modules,
                            resources,
                            functions,
                            config,
                            jobs,
                            planner,
                            executor,
                            isStreaming());
        }
        return current;
    }

    /** Plans operations, and runs nothing. */
    List<Transformation<?>> translate(List<ModifyOperation> operations) {
        tables();
        return requireNonNull(planner).translate(operations);
    }

    /** The check sees the next job before it is submitted, and may refuse it. */
    void checkNextJob(Consumer<StreamGraph> check) {
        nextJobCheck = check;
    }

    /** The table that a CREATE TABLE AS would add to its catalog. */
    Optional<ObjectIdentifier> tableMadeBy(ModifyOperation operation) {
        return operation instanceof CreateTableASOperation creation
                ? Optional.of(creation.getCreateTableOperation().getTableIdentifier())
                        .filter(name -> catalogs.getTable(name).isEmpty())
                : Optional.empty();
    }

    /**
     * Goes back to earlier settings, and keeps the planner that has parsed the current statement.
     */
    void restore(Configuration earlier) {
        for (String key : settings().keySet()) {
            if (!earlier.containsKey(key)) {
                config.getConfiguration().removeKey(key);
                ((Configuration) requireNonNull(jobs).getConfiguration()).removeKey(key);
            }
        }
        config.addConfiguration(earlier);
    }

    Configuration settings() {
        return new Configuration(config.getConfiguration());
    }

    boolean isStreaming() {
        return config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    }

    void set(String key, String value) {
        config.set(key, value);
        current = null;
    }

    void reset(String key) {
        config.getConfiguration().removeKey(key);
        if (defaults.containsKey(key)) {
            config.set(key, defaults.getString(key, ""));
        }
        current = null;
    }

    void resetAll() {
        settings().keySet().forEach(config.getConfiguration()::removeKey);
        config.addConfiguration(defaults);
        current = null;
    }

    @Override
    public void close() throws IOException {
        try {
            catalogs.close();
        } finally {
            resources.close();
        }
    }

    private final class CheckingEnvironment extends StreamExecutionEnvironment {
        CheckingEnvironment(Configuration settings, ClassLoader classLoader) {
            super(settings, classLoader);
        }

        @Override
        public JobClient executeAsync(StreamGraph job) throws Exception {
            Consumer<StreamGraph> check = nextJobCheck;
            nextJobCheck = next -> {};
            check.accept(job);
            return super.executeAsync(job);
        }
    }
}
