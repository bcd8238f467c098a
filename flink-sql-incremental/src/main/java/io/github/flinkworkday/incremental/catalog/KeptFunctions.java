package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;

import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** Functions, kept so that the views and cursors of loads can call them. */
final class KeptFunctions {
    private static final String PREFIX = TableName.OWN_PREFIX + "function_";
    private static final String CLASS = "class";
    private static final String LANGUAGE = "language";
    private static final String JARS = "jars";

    private KeptFunctions() {}

    static List<String> list(Session session, String schema) {
        return session.tables().records(schema).keySet().stream()
                .map(TableName::name)
                .filter(name -> name.startsWith(PREFIX))
                .map(name -> name.substring(PREFIX.length()))
                .collect(Collectors.toList());
    }

    static Optional<CatalogFunction> find(Session session, ObjectPath path) {
        Map<String, String> entries = session.tables().record(nameOf(path)).section(Section.FLINK);
        return Optional.ofNullable(entries.get(CLASS))
                .map(
                        className ->
                                new CatalogFunctionImpl(
                                        className,
                                        FunctionLanguage.valueOf(entries.get(LANGUAGE)),
                                        entries.getOrDefault(JARS, "")
                                                .lines()
                                                .map(jar -> new ResourceUri(ResourceType.JAR, jar))
                                                .collect(Collectors.toList())));
    }

    static void save(Session session, ObjectPath path, CatalogFunction function) {
        session.tables()
                .save(nameOf(path), TableRecord.EMPTY.with(Section.FLINK, entriesOf(function)));
    }

    static Map<String, String> entriesOf(CatalogFunction function) {
        return Map.of(
                CLASS,
                function.getClassName(),
                LANGUAGE,
                function.getFunctionLanguage().name(),
                JARS,
                function.getFunctionResources().stream()
                        .map(ResourceUri::getUri)
                        .collect(joining("\n")));
    }

    static void drop(Session session, ObjectPath path) {
        session.inTransaction(() -> session.tables().forget(nameOf(path)));
    }

    private static TableName nameOf(ObjectPath path) {
        return TableName.of(
                path.getDatabaseName(), PREFIX + path.getObjectName().toLowerCase(Locale.ROOT));
    }
}
