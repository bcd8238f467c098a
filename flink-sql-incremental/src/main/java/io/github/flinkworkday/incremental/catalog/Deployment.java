package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadTables;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Makes a warehouse match a series of declarations, in one transaction. While it lasts, the catalog
 * answers from within that transaction, so each statement is parsed against those before it.
 */
@Internal
public final class Deployment {
    /** One thing that was done, or in a dry run would be. */
    @Internal
    public static final class Step {
        public final String object;
        public final String action;

        Step(String object, String action) {
            this.object = object;
            this.action = action;
        }
    }

    private final IncrementalCatalog catalog;
    private final Session session;
    private final boolean dropsColumns;
    private final Set<String> named = new HashSet<>();
    private final Set<TableName> changed = new LinkedHashSet<>();
    private final List<Step> steps = new ArrayList<>();

    private Deployment(IncrementalCatalog catalog, Session session, boolean dropsColumns) {
        this.catalog = catalog;
        this.session = session;
        this.dropsColumns = dropsColumns;
    }

    /**
     * Keeps all that {@code declarations} does or nothing: nothing if it fails, if a load could no
     * longer run afterwards, or in a dry run.
     *
     * @param dropsColumns whether a table loses the columns that its declaration lacks
     */
    public static List<Step> run(
            Catalog incremental,
            boolean dryRun,
            boolean dropsColumns,
            Consumer<Deployment> declarations) {
        IncrementalCatalog catalog = (IncrementalCatalog) incremental;
        return catalog.withOneSession(
                session -> {
                    Deployment deployment = new Deployment(catalog, session, dropsColumns);
                    Runnable work =
                            () -> {
                                declarations.accept(deployment);
                                if (!deployment.changed.isEmpty()) {
                                    catalog.loads(session).readers().check(deployment.changed);
                                }
                            };
                    if (dryRun) {
                        session.rehearse(work);
                    } else {
                        session.inTransaction(work);
                    }
                    return deployment.steps;
                });
    }

    public void declareSchema(String schema) {
        if (!session.tables().schemaExists(schema)) {
            session.tables().createSchemaIfMissing(schema);
            steps.add(new Step(schema, "create database"));
        }
    }

    /**
     * Creates or alters a table or view. Returns the columns that it keeps although they are not
     * declared.
     */
    public List<String> declare(ObjectPath path, ResolvedCatalogBaseTable<?> table) {
        Declaration declared = new Declaration(claim(path), table);
        TableStatements statements = catalog.statements(session, path);
        requireSchema(path);
        if (!catalog.tableExists(path)) {
            statements.create(declared);
            note(declared.name, List.of(declared.isView() ? "create view" : "create table"));
            return List.of();
        }
        LoadTables.Plan plan =
                declared.hasLoad() ? declared.plan(catalog.loads(session).tables()) : null;
        TableDifference difference =
                new TableDifference(session, catalog.name(), declared, plan, dropsColumns);
        if (!difference.descriptions.isEmpty()) {
            statements.alter(declared, difference.changes);
            note(declared.name, difference.descriptions);
        }
        return difference.keptColumns;
    }

    public void declare(ObjectPath path, CatalogFunction function) {
        requireSchema(path);
        Optional<Map<String, String>> stored =
                KeptFunctions.find(session, path).map(KeptFunctions::entriesOf);
        if (!stored.equals(Optional.of(KeptFunctions.entriesOf(function)))) {
            KeptFunctions.save(session, path, function);
            steps.add(
                    new Step(
                            path.getFullName(),
                            stored.isEmpty() ? "create function" : "replace function"));
        }
    }

    /** Drops a table or a view, if it is still there. */
    public void drop(ObjectPath path, boolean view) {
        TableName name = claim(path);
        if (catalog.tableExists(path)) {
            if (view != KeptDefinitions.isView(session.tables().record(name))) {
                throw invalid(
                        "%s is not a %s.",
                        name, view ? "view that was made in Flink SQL" : "table");
            }
            catalog.statements(session, path).drop();
            note(name, List.of(view ? "drop view" : "drop table"));
        }
    }

    private TableName claim(ObjectPath path) {
        TableName name = TableName.of(path.getDatabaseName(), path.getObjectName());
        if (!named.add(session.dialect().fold(session.sql(name)))) {
            throw invalid(
                    "An earlier statement creates or drops %s too, so each deployment would undo the one by the other. Keep only what is to be in the end.",
                    name);
        }
        return name;
    }

    private void requireSchema(ObjectPath path) {
        if (!session.tables().schemaExists(path.getDatabaseName())) {
            throw invalid(
                    "There is no database %s. Put a CREATE DATABASE before this statement.",
                    path.getDatabaseName());
        }
    }

    private void note(TableName table, List<String> actions) {
        changed.add(table);
        actions.forEach(action -> steps.add(new Step(table.toString(), action)));
    }
}
