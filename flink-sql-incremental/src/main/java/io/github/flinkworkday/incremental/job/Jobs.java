package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TablePipeline;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.MutableURLClassLoader;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Plans and runs a load's queries as batch jobs, with the caller's configuration. */
@Internal
public final class Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
    private static final String FIXED_JOB_ID = "$internal.pipeline.job-id";

    /** Settings that describe one job of the caller's, and not how a load's jobs should run. */
    private static final List<String> NOT_INHERITED =
            List.of(
                    FIXED_JOB_ID,
                    "execution.state-recovery.path",
                    "execution.savepoint.path",
                    "execution.checkpointing.interval",
                    "table.sql-dialect");

    private static final String APPLICATION_MODE = "embedded";

    /**
     * Without them, a plan has operators that can't be written as JSON, or lacks its tables' keys.
     */
    private static final Map<ConfigOption<?>, String> FOR_PLANS =
            Map.of(
                    OptimizerConfigOptions.TABLE_OPTIMIZER_ADAPTIVE_BROADCAST_JOIN_STRATEGY, "none",
                    OptimizerConfigOptions
                                    .TABLE_OPTIMIZER_ADAPTIVE_SKEWED_JOIN_OPTIMIZATION_STRATEGY,
                            "none",
                    OptimizerConfigOptions.TABLE_OPTIMIZER_MULTIPLE_INPUT_ENABLED, "false",
                    OptimizerConfigOptions.TABLE_OPTIMIZER_RUNTIME_FILTER_ENABLED, "false",
                    OptimizerConfigOptions.TABLE_OPTIMIZER_DYNAMIC_FILTERING_ENABLED, "false",
                    OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_SOURCE_ENABLED, "false",
                    ExecutionConfigOptions.TABLE_EXEC_OPERATOR_FUSION_CODEGEN_ENABLED, "false",
                    TableConfigOptions.PLAN_COMPILE_CATALOG_OBJECTS, "ALL",
                    SourceOffsets.PLAN_ONLY, "true");

    private final ClassLoader classLoader;
    private final Catalog catalog;
    private final Configuration config;
    private final boolean allowsOneJob;
    private boolean hasSubmitted;
    private final Supplier<TableEnvironment> creation;
    private @Nullable TableEnvironment environment;
    private final ScratchCatalog scratchCatalog = new ScratchCatalog();

    public Jobs(
            String catalogName, Catalog catalog, Configuration callers, ClassLoader classLoader) {
        // Application mode fixes the id itself if it has high availability.
        allowsOneJob =
                callers.containsKey(FIXED_JOB_ID)
                        && APPLICATION_MODE.equals(callers.get(DeploymentOptions.TARGET));
        this.classLoader = classLoader;
        this.catalog = catalog;
        this.config = new Configuration(callers);
        NOT_INHERITED.forEach(config::removeKey);
        config.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        config.set(TableConfigOptions.TABLE_CATALOG_NAME, TableName.OWN_PREFIX + "built_in");
        if (classLoader instanceof MutableURLClassLoader) {
            // Flink ships the jars of ADD JAR only with jobs of the environment that added them.
            Set<String> jars =
                    new LinkedHashSet<>(config.getOptional(PipelineOptions.JARS).orElse(List.of()));
            Arrays.stream(((MutableURLClassLoader) classLoader).getURLs())
                    .map(Object::toString)
                    .filter(url -> url.startsWith("file:") && url.endsWith(".jar"))
                    .forEach(jars::add);
            config.set(PipelineOptions.JARS, new ArrayList<>(jars));
        }
        creation = () -> create(catalogName, catalog, config, classLoader);
    }

    /** Made when first needed, which for a load with nothing new is never. */
    private TableEnvironment flink() {
        if (environment == null) {
            environment = creation.get();
        }
        return environment;
    }

    // The successor of registerCatalog takes only catalogs that a factory can make from text.
    @SuppressWarnings("deprecation")
    private TableEnvironment create(
            String catalogName, Catalog catalog, Configuration config, ClassLoader classLoader) {
        TableEnvironment created =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .withConfiguration(config)
                                .withClassLoader(classLoader)
                                .build());
        created.registerCatalog(catalogName, catalog);
        created.registerCatalog(ScratchCatalog.NAME, scratchCatalog);
        created.useCatalog(catalogName);
        return created;
    }

    /** Makes names in expressions relative to the table's schema, and names the jobs after it. */
    public void workFor(TableName table) {
        flink().useDatabase(table.schema());
        flink().getConfig().set(PipelineOptions.NAME, "Load " + table);
    }

    /** Tells sources where the load begins; null if it does so at the start. */
    public void startAt(@Nullable Object low) {
        SourceOffsets.announce(flink().getConfig().getConfiguration(), low);
    }

    public boolean allowsOneJob() {
        return allowsOneJob;
    }

    public static IncrementalLoadException oneJobOnly(String problem) {
        return new IncrementalLoadException(
                Kind.FAILED,
                String.format(
                        "%s: it allows this program only one job, as in application mode with high availability or a fixed job id. Nothing was changed. Run loads on a session cluster.",
                        problem));
    }

    public void define(String name, ScalarFunction function) {
        flink().dropTemporarySystemFunction(name);
        flink().createTemporarySystemFunction(name, function);
    }

    /** The columns of a query. {@code what} begins the message if Flink does not accept it. */
    public RowType typeOf(String query, String what) {
        try {
            return (RowType)
                    flink().sqlQuery(query)
                            .getResolvedSchema()
                            .toSourceRowDataType()
                            .getLogicalType();
        } catch (RuntimeException e) {
            throw explain(Kind.INVALID, what, e);
        }
    }

    /** The JSON of a query's compiled plan. Empty if Flink can't write that down. */
    public Optional<String> planOf(String query) {
        return plan(query, pipeline -> pipeline.compilePlan().asJsonString());
    }

    /**
     * What follows FROM in the warehouse's SQL for a query's only scan, with the filters of {@link
     * #planOf its plan}.
     */
    public Optional<String> scanOf(String query) {
        return plan(query, this::lastScanOf);
    }

    private String lastScanOf(TablePipeline pipeline) {
        // Explaining a query makes its sources ready to run, and runs nothing.
        pipeline.explain();
        return ((WarehouseScans) catalog).lastScan();
    }

    private Optional<String> plan(String query, Function<TablePipeline, String> reading) {
        List<Runnable> restorations = new ArrayList<>();
        FOR_PLANS.forEach((option, value) -> restorations.add(override(option, value)));
        try {
            TableDescriptor nowhere = TableDescriptor.forConnector("blackhole").build();
            return Optional.of(reading.apply(flink().sqlQuery(query).insertInto(nowhere)));
        } catch (RuntimeException e) {
            Optional<IncrementalLoadException> ours = IncrementalLoadException.findIn(e);
            if (ours.isPresent()) {
                throw ours.get();
            }
            LOG.debug("Flink has no compiled plan for {}", query, e);
            return Optional.empty();
        } finally {
            restorations.forEach(Runnable::run);
        }
    }

    /**
     * Sets an option, and returns what gives it its value back. Removing it would not, since
     * planning copies the settings to the environment's.
     */
    private <T> Runnable override(ConfigOption<T> option, String value) {
        TableConfig settings = flink().getConfig();
        T before = settings.get(option);
        settings.set(option.key(), value);
        return () -> settings.set(option, before);
    }

    /** The code of a function that a query of this call has used. */
    public FunctionCode codeOf(String className) {
        List<String> jars = new ArrayList<>();
        flink().executeSql("SHOW JARS")
                .collect()
                .forEachRemaining(row -> jars.add(row.getFieldAs(0)));
        return FunctionCode.of(className, jars, classLoader);
    }

    /** The value of one of the session's settings. */
    public <T> T setting(ConfigOption<T> option) {
        return config.get(option);
    }

    public ZoneId timeZone() {
        String zone = config.get(TableConfigOptions.LOCAL_TIME_ZONE);
        return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                ? ZoneId.systemDefault()
                : ZoneId.of(zone);
    }

    /** The columns that an INSERT into a table must fill. */
    public RowType writtenColumns(String table) {
        return (RowType)
                flink().from(table).getResolvedSchema().toSinkRowDataType().getLogicalType();
    }

    public List<Row> collect(String query, TableName table) {
        TableResult result = submit(query, table);
        try (CloseableIterator<Row> rows = result.collect()) {
            List<Row> all = new ArrayList<>();
            rows.forEachRemaining(all::add);
            return all;
        } catch (Exception e) {
            throw explain(Kind.FAILED, "The load of " + table + " failed", e);
        }
    }

    /** The name under which queries can read and write a scratch table. */
    public String nameOf(ScratchTable scratch) {
        return scratchCatalog.expose(scratch);
    }

    /** Runs an INSERT, and returns once it has succeeded. */
    public void run(String insert, TableName table) {
        TableResult result = submit(insert, table);
        try {
            result.await();
        } catch (ExecutionException e) {
            throw explain(Kind.FAILED, "The load of " + table + " failed", e);
        } catch (InterruptedException e) {
            result.getJobClient().ifPresent(JobClient::cancel);
            Thread.currentThread().interrupt();
            throw new IncrementalLoadException(
                    Kind.FAILED,
                    "The load of " + table + " was interrupted, and its mark has not moved.",
                    e);
        }
    }

    private TableResult submit(String statement, TableName table) {
        if (allowsOneJob && hasSubmitted) {
            throw oneJobOnly("Flink cannot run the load of " + table);
        }
        hasSubmitted = true;
        try {
            return AggregatePushDown.whereFlinkCan(
                    flink().getConfig(), () -> flink().executeSql(statement));
        } catch (RuntimeException e) {
            throw explain(Kind.FAILED, "Flink cannot run the load of " + table, e);
        }
    }

    static IncrementalLoadException explain(Kind kind, String what, Exception failure) {
        Throwable root = failure;
        while (root.getCause() != null && root.getCause().getMessage() != null) {
            root = root.getCause();
        }
        // The parser's positions and expected tokens refer to a generated query, so they are cut
        // off.
        String reason =
                String.valueOf(root.getMessage())
                        .split(" at line \\d+, column|\\RWas expecting", 2)[0]
                        .strip();
        return IncrementalLoadException.findIn(failure)
                .map(ours -> ours.reworded(what + ": " + ours.getProblem(), failure))
                .orElseGet(() -> new IncrementalLoadException(kind, what + ": " + reason, failure));
    }
}
