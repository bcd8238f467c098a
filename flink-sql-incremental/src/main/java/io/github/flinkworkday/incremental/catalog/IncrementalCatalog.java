package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.WarehouseScans;
import io.github.flinkworkday.incremental.load.Loads;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

import static java.util.Objects.requireNonNull;

/**
 * A warehouse as a Flink catalog. It connects for each call and holds nothing open in between, so a
 * DuckDB file is free for other programs whenever no statement runs.
 */
final class IncrementalCatalog extends TablesOnlyCatalog implements WarehouseScans {
    private static final String PROCEDURES = "sys";

    private final String defaultDatabase;
    private final Warehouse warehouse;
    private final ReadableConfig config;
    private final ClassLoader classLoader;

    /** Set in the copy that serves one load's planner, which asks for each table many times. */
    private final @Nullable Lookups lookups;

    /** Set while a deployment runs, whose transaction every call must see. */
    private @Nullable Session oneSession;

    IncrementalCatalog(
            String name,
            String defaultDatabase,
            Warehouse warehouse,
            ReadableConfig config,
            ClassLoader classLoader) {
        this(name, defaultDatabase, warehouse, config, classLoader, null);
    }

    private IncrementalCatalog(
            String name,
            String defaultDatabase,
            Warehouse warehouse,
            ReadableConfig config,
            ClassLoader classLoader,
            @Nullable Lookups lookups) {
        super(name);
        this.defaultDatabase = defaultDatabase;
        this.warehouse = warehouse;
        this.config = config;
        this.classLoader = classLoader;
        this.lookups = lookups;
    }

    /** Connects once, so that a wrong address or password shows at once. */
    @Override
    public void open() {
        if (lookups == null) {
            change(session -> session.tables().createSchemaIfMissing(defaultDatabase));
        }
    }

    @Override
    public void close() {}

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new WarehouseTableFactory(this));
    }

    @Override
    public String getDefaultDatabase() {
        return defaultDatabase;
    }

    @Override
    public List<String> listDatabases() {
        return withSession(session -> session.tables().schemas());
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public boolean databaseExists(String database) {
        return lookUp(lookups -> lookups.hasSchema(database));
    }

    @Override
    public void createDatabase(String database, CatalogDatabase definition, boolean ignoreIfExists)
            throws DatabaseAlreadyExistException {
        if (!ignoreIfExists && databaseExists(database)) {
            throw new DatabaseAlreadyExistException(name(), database);
        }
        change(session -> session.tables().createSchemaIfMissing(database));
    }

    @Override
    public void dropDatabase(String database, boolean ignoreIfNotExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        if (ignoreIfNotExists && !databaseExists(database)) {
            return;
        }
        if (!(listTables(database).isEmpty() && listFunctions(database).isEmpty()) && !cascade) {
            throw new DatabaseNotEmptyException(name(), database);
        }
        change(
                session -> {
                    ScratchTable.dropAbandoned(session, database);
                    session.tables().dropSchema(database, cascade);
                });
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return lookUp(lookups -> lookups.names(database, false));
    }

    @Override
    public List<String> listViews(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return lookUp(lookups -> lookups.names(database, true));
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        return findTable(path).orElseThrow(() -> new TableNotExistException(name(), path));
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return findTable(path).isPresent();
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        requireDatabase(path.getDatabaseName());
        if (!tableExists(path)) {
            change(
                    session ->
                            statements(session, path)
                                    .create(
                                            new Declaration(
                                                    nameOf(path),
                                                    (ResolvedCatalogBaseTable<?>) table)));
        } else if (!ignoreIfExists) {
            throw new TableAlreadyExistException(name(), path);
        }
    }

    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists)
            throws TableNotExistException {
        alterTable(path, table, List.of(), ignoreIfNotExists);
    }

    @Override
    public void alterTable(
            ObjectPath path,
            CatalogBaseTable table,
            List<TableChange> changes,
            boolean ignoreIfNotExists)
            throws TableNotExistException {
        if (isThere(path, ignoreIfNotExists)) {
            change(
                    session ->
                            statements(session, path)
                                    .alter(
                                            new Declaration(
                                                    nameOf(path),
                                                    (ResolvedCatalogBaseTable<?>) table),
                                            changes));
        }
    }

    @Override
    public void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
            throws TableNotExistException, TableAlreadyExistException {
        ObjectPath newPath = new ObjectPath(path.getDatabaseName(), newName);
        if (isThere(path, ignoreIfNotExists)) {
            if (tableExists(newPath)) {
                throw new TableAlreadyExistException(name(), newPath);
            }
            change(session -> statements(session, path).rename(newName));
        }
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists)
            throws TableNotExistException {
        if (isThere(path, ignoreIfNotExists)) {
            change(session -> statements(session, path).drop());
        }
    }

    @Override
    public List<String> listFunctions(String database) throws DatabaseNotExistException {
        requireDatabase(database);
        return withSession(session -> KeptFunctions.list(session, database));
    }

    @Override
    public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        return withSession(session -> KeptFunctions.find(session, path))
                .orElseThrow(() -> new FunctionNotExistException(name(), path));
    }

    @Override
    public boolean functionExists(ObjectPath path) {
        return withSession(session -> KeptFunctions.find(session, path)).isPresent();
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists)
            throws FunctionAlreadyExistException, DatabaseNotExistException {
        requireDatabase(path.getDatabaseName());
        if (!functionExists(path)) {
            change(session -> KeptFunctions.save(session, path, function));
        } else if (!ignoreIfExists) {
            throw new FunctionAlreadyExistException(name(), path);
        }
    }

    @Override
    public void alterFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfNotExists)
            throws FunctionNotExistException {
        if (functionExists(path)) {
            change(session -> KeptFunctions.save(session, path, function));
        } else if (!ignoreIfNotExists) {
            throw new FunctionNotExistException(name(), path);
        }
    }

    @Override
    public void dropFunction(ObjectPath path, boolean ignoreIfNotExists)
            throws FunctionNotExistException {
        if (!ignoreIfNotExists && !functionExists(path)) {
            throw new FunctionNotExistException(name(), path);
        }
        change(session -> KeptFunctions.drop(session, path));
    }

    @Override
    public List<String> listProcedures(String database) {
        return database.equalsIgnoreCase(PROCEDURES)
                ? List.of(
                        ExplainLoadProcedure.NAME,
                        RunAllProcedure.NAME,
                        RunLoadProcedure.NAME,
                        VerifyLoadProcedure.NAME)
                : List.of();
    }

    @Override
    public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
        String procedure = path.getObjectName().toLowerCase(Locale.ROOT);
        if (!listProcedures(path.getDatabaseName()).contains(procedure)) {
            throw new ProcedureNotExistException(name(), path);
        }
        switch (procedure) {
            case ExplainLoadProcedure.NAME:
                return new ExplainLoadProcedure(this);
            case RunAllProcedure.NAME:
                return new RunAllProcedure(this);
            case RunLoadProcedure.NAME:
                return new RunLoadProcedure(this);
            default:
                return new VerifyLoadProcedure(this);
        }
    }

    @Override
    public String lastScan() {
        return requireNonNull(lookups).lastScan;
    }

    ReadableConfig sessionConfig() {
        return config;
    }

    Warehouse warehouse() {
        return warehouse;
    }

    /** Does something with this catalog's loads, whose jobs run with the given configuration. */
    <T> T withLoads(Configuration jobConfig, Function<Loads, T> work) {
        return withSession(session -> work.apply(loads(session, jobConfig)));
    }

    <T> T withSession(Function<Session, T> work) {
        if (lookups != null) {
            return work.apply(lookups.session());
        } else if (oneSession != null) {
            return work.apply(oneSession);
        }
        try (Session session = warehouse.connect()) {
            return work.apply(session);
        }
    }

    /** As {@link #withSession}, and until it returns, all other calls use that session too. */
    <T> T withOneSession(Function<Session, T> work) {
        try (Session session = warehouse.connect()) {
            oneSession = session;
            return work.apply(session);
        } finally {
            oneSession = null;
        }
    }

    <T> T lookUp(Function<Lookups, T> question) {
        return withSession(
                session ->
                        question.apply(lookups != null ? lookups : new Lookups(session, name())));
    }

    private Loads loads(Session session, Configuration jobConfig) {
        return new Loads(
                session,
                name(),
                new IncrementalCatalog(
                        name(),
                        defaultDatabase,
                        warehouse,
                        config,
                        classLoader,
                        new Lookups(session, name())),
                jobConfig,
                classLoader);
    }

    /** For checking definitions. */
    Loads loads(Session session) {
        return loads(session, Configuration.fromMap(config.toMap()));
    }

    TableStatements statements(Session session, ObjectPath path) {
        return new TableStatements(session, name(), nameOf(path), () -> loads(session));
    }

    private Optional<CatalogBaseTable> findTable(ObjectPath path) {
        return lookUp(lookups -> lookups.table(nameOf(path), this));
    }

    private void change(Consumer<Session> work) {
        withSession(
                session -> {
                    work.accept(session);
                    return true;
                });
    }

    private boolean isThere(ObjectPath path, boolean mayBeMissing) throws TableNotExistException {
        boolean exists = tableExists(path);
        if (!exists && !mayBeMissing) {
            throw new TableNotExistException(name(), path);
        }
        return exists;
    }

    private void requireDatabase(String database) throws DatabaseNotExistException {
        if (!databaseExists(database)) {
            throw new DatabaseNotExistException(name(), database);
        }
    }

    private static TableName nameOf(ObjectPath path) {
        return TableName.of(path.getDatabaseName(), path.getObjectName());
    }
}
