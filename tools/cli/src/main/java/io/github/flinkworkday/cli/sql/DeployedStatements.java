package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.incremental.catalog.Deployment;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.UseDatabaseOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateDatabaseOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.ddl.DropViewOperation;

import java.util.List;

/**
 * Hands the statements of a deployed file to the deployment, and refuses those that it could not
 * take back.
 */
final class DeployedStatements {
    /** These change only the session. */
    private static final List<Class<?>> OF_SESSION =
            List.of(
                    SetOperation.class,
                    ResetOperation.class,
                    UseDatabaseOperation.class,
                    AddJarOperation.class);

    private final Deployment deployment;
    private final String catalog;
    private final Console console;

    DeployedStatements(Deployment deployment, String catalog, Console console) {
        this.deployment = deployment;
        this.catalog = catalog;
        this.console = console;
    }

    /** False for a statement that is to be run as usual. */
    boolean declare(Operation operation, CatalogManager catalogs) {
        return OF_SESSION.stream().noneMatch(type -> type.isInstance(operation))
                && Failures.blamingInput(
                        () -> {
                            apply(operation, catalogs);
                            return true;
                        });
    }

    private void apply(Operation operation, CatalogManager catalogs) {
        if (operation instanceof CreateTableOperation table && !table.isTemporary()) {
            ObjectPath path = pathOf(table.getTableIdentifier());
            for (String column :
                    deployment.declare(
                            path, catalogs.resolveCatalogBaseTable(table.getCatalogTable()))) {
                console.warn(
                        "%s has a column %s that the file lacks. It stays, unless you pass --allow-drops."
                                .formatted(path.getFullName(), column));
            }
        } else if (operation instanceof CreateViewOperation view && !view.isTemporary()) {
            deployment.declare(
                    pathOf(view.getViewIdentifier()),
                    catalogs.resolveCatalogBaseTable(view.getCatalogView()));
        } else if (operation instanceof CreateCatalogFunctionOperation function
                && !function.isTemporary()) {
            deployment.declare(
                    pathOf(function.getFunctionIdentifier()), function.getCatalogFunction());
        } else if (operation instanceof CreateDatabaseOperation database) {
            requireWarehouse(database.getCatalogName());
            deployment.declareSchema(database.getDatabaseName());
        } else if (operation instanceof DropTableOperation table && !table.isTemporary()) {
            deployment.drop(pathOf(table.getTableIdentifier()), false);
        } else if (operation instanceof DropViewOperation view && !view.isTemporary()) {
            deployment.drop(pathOf(view.getViewIdentifier()), true);
        } else {
            throw ExplainedException.wrongInput(
                    "deploy takes CREATE of a lasting database, table, view or function, DROP TABLE, DROP VIEW, USE of a database, SET and ADD JAR. Run this statement with the sql command.");
        }
    }

    private ObjectPath pathOf(ObjectIdentifier identifier) {
        requireWarehouse(identifier.getCatalogName());
        return identifier.toObjectPath();
    }

    private void requireWarehouse(String name) {
        if (!name.equals(catalog)) {
            throw ExplainedException.wrongInput(
                    "deploy changes only the catalog %s, and this statement names %s."
                            .formatted(catalog, name));
        }
    }
}
