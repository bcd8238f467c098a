package io.github.flinkworkday.pipeline.testing;

import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/**
 * The tables of a lake in a folder, read into a DuckDB in memory without the product's own reader.
 */
final class LakeCopy {
    private final Statement duckDb;

    private LakeCopy(Statement duckDb) {
        this.duckDb = duckDb;
    }

    static Connection of(Path lake) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        try (Statement statement = connection.createStatement()) {
            if (Files.exists(lake.resolve("catalog.db"))) {
                new LakeCopy(statement).copyIceberg(lake);
            } else if (Files.exists(lake)) {
                new LakeCopy(statement).copyDelta(lake);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return connection;
    }

    private void copyIceberg(Path lake) throws SQLException {
        try (JdbcCatalog catalog = new JdbcCatalog()) {
            catalog.initialize(
                    "default",
                    Map.of(
                            "uri",
                            "jdbc:sqlite:" + lake.resolve("catalog.db"),
                            "warehouse",
                            lake.toString(),
                            "io-impl",
                            "io.github.flinkworkday.lakehouse.format.FolderIO"));
            for (TableIdentifier name :
                    catalog.listNamespaces().stream()
                            .flatMap(schema -> catalog.listTables(schema).stream())
                            .toList()) {
                Table table = catalog.loadTable(name);
                List<String> files = new ArrayList<>();
                for (var task : table.newScan().planFiles()) {
                    String file = literal(task.file().location().replace("file://", ""));
                    StringJoiner values = new StringJoiner(", ");
                    List<String> stored =
                            texts(
                                    "SELECT field_id || ' ' || name FROM parquet_schema(%s) WHERE field_id IS NOT NULL"
                                            .formatted(file));
                    for (Types.NestedField column : table.schema().columns()) {
                        String id = column.fieldId() + " ";
                        stored.stream()
                                .filter(field -> field.startsWith(id))
                                .forEach(
                                        field ->
                                                values.add(
                                                        quote(field.substring(id.length()))
                                                                + " AS "
                                                                + quote(column.name())));
                    }
                    files.add("SELECT %s FROM read_parquet(%s)".formatted(values, file));
                }
                create(
                        name.namespace().level(0),
                        name.name(),
                        table.schema().columns().stream().map(Types.NestedField::name).toList(),
                        files);
            }
        }
    }

    /** Replays the log from its start, which may be a checkpoint. */
    private void copyDelta(Path lake) throws SQLException, IOException {
        try (Stream<Path> logs =
                Files.find(lake, 3, (path, attributes) -> path.endsWith("_delta_log"))) {
            for (Path table : logs.map(Path::getParent).toList()) {
                String log =
                        "read_json_objects(%s, filename = true)"
                                .formatted(literal(table + "/_delta_log/*.json"));
                String checkpoints = literal(table + "/_delta_log/*.checkpoint.parquet");
                if (!texts("FROM glob(%s)".formatted(checkpoints)).isEmpty()) {
                    log =
                            "(FROM %s UNION ALL SELECT to_json(c), filename FROM read_parquet(%s, filename = true, union_by_name = true) c)"
                                    .formatted(log, checkpoints);
                }
                create(
                        table.getParent().getFileName().toString(),
                        table.getFileName().toString(),
                        texts(
                                "SELECT unnest(json_extract_string(arg_max(json ->> '$.metaData.schemaString', filename), '$.fields[*].name')) FROM "
                                        + log),
                        texts(
                                        "SELECT json ->> '$.add.path' FROM %s EXCEPT SELECT json ->> '$.remove.path' FROM %1$s"
                                                .formatted(log))
                                .stream()
                                .map(
                                        file ->
                                                "FROM read_parquet(%s)"
                                                        .formatted(literal(table + "/" + file)))
                                .toList());
            }
        }
    }

    private void create(String schema, String table, List<String> columns, List<String> files)
            throws SQLException {
        duckDb.execute(
                "CREATE SCHEMA IF NOT EXISTS %s; CREATE VIEW %1$s.%s AS SELECT %s WHERE FALSE%s"
                        .formatted(
                                quote(schema),
                                quote(table),
                                columns.stream()
                                        .map(column -> "NULL AS " + quote(column))
                                        .collect(joining(", ")),
                                files.stream()
                                        .map(file -> " UNION ALL BY NAME " + file)
                                        .collect(joining())));
    }

    private List<String> texts(String query) throws SQLException {
        List<String> texts = new ArrayList<>();
        for (ResultSet rows = duckDb.executeQuery(query); rows.next(); ) {
            texts.add(rows.getString(1));
        }
        return texts;
    }
}
