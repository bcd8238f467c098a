package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A tenant as a catalog that only reads. The base class answers for what a tenant has none of, such
 * as views, functions and statistics.
 *
 * <p>Its errors are no {@code CatalogException}s, to which Flink would add the statement's options.
 */
final class WorkdayCatalog extends GenericInMemoryCatalog {
    private final CatalogOptions options;
    private final Clock clock;
    private volatile Map<String, Database> databases = Map.of();

    WorkdayCatalog(String name, CatalogOptions options, Clock clock) {
        super(name, options.wqlUrl().isPresent() ? WqlDatabase.NAME : ReportsDatabase.NAME);
        this.options = options;
        this.clock = clock;
    }

    /** Asks Workday nothing. Flink may call it again on a catalog that is open. */
    @Override
    public void open() {
        if (databases.isEmpty()) {
            databases =
                    explained("Cannot create the catalog " + getName(), this::databasesOfOptions);
        }
    }

    private Map<String, Database> databasesOfOptions() {
        options.check();
        Map<String, Database> named = new TreeMap<>();
        options.wqlUrl()
                .ifPresent(url -> named.put(WqlDatabase.NAME, new WqlDatabase(options.at(url))));
        if (!options.reportUrls().isEmpty()) {
            named.put(ReportsDatabase.NAME, new ReportsDatabase(options));
        }
        named.replaceAll((name, database) -> new CachedDatabase(database, clock));
        return named;
    }

    @Override
    public List<String> listDatabases() {
        return List.copyOf(databases.keySet());
    }

    @Override
    public boolean databaseExists(String name) {
        return databases.containsKey(name);
    }

    @Override
    public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
        database(name);
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public List<String> listTables(String name) throws DatabaseNotExistException {
        return explained(
                "Cannot list the tables of " + getName() + "." + name, database(name)::tableNames);
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return table(path).isPresent();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        return table(path).orElseThrow(() -> new TableNotExistException(getName(), path));
    }

    private Database database(String name) throws DatabaseNotExistException {
        return Optional.ofNullable(databases.get(name))
                .orElseThrow(() -> new DatabaseNotExistException(getName(), name));
    }

    private Optional<CatalogTable> table(ObjectPath path) {
        Database database = databases.get(path.getDatabaseName());
        if (database == null) {
            return Optional.empty();
        }
        return explained(
                "Cannot describe the table " + getName() + "." + path.getFullName(),
                () -> database.table(path.getObjectName()));
    }

    private static <T> T explained(String failure, Supplier<T> step) {
        try {
            return step.get();
        } catch (WorkdayException e) {
            throw new ValidationException(failure + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists) {
        throw readOnly();
    }

    @Override
    public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade) {
        throw readOnly();
    }

    @Override
    public void alterDatabase(String name, CatalogDatabase database, boolean ignoreIfNotExists) {
        throw readOnly();
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists) {
        throw readOnly();
    }

    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists) {
        throw readOnly();
    }

    @Override
    public void renameTable(ObjectPath path, String name, boolean ignoreIfNotExists) {
        throw readOnly();
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) {
        throw readOnly();
    }

    @Override
    public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists) {
        throw readOnly();
    }

    private ValidationException readOnly() {
        return new ValidationException(
                "The catalog "
                        + getName()
                        + " only reads Workday. For a table, view or function of your own, write CREATE TEMPORARY, or name another catalog.");
    }
}
