package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.incremental.testing.OnEachWarehouse;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;

/** Flink SQL with the warehouse as current catalog, in a zone that is not the warehouse's. */
abstract class SqlTestBase extends OnEachWarehouse {
    TableEnvironment flink;

    @BeforeEach
    void useCatalog() {
        flink = environment("dw");
    }

    /** So that the next test's run_all has only its own loads. */
    @AfterEach
    void dropSchema() {
        db.execute("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
    }

    TableEnvironment environment(String catalog) {
        return environment(catalog, db, TestPostgres.USERNAME, schema);
    }

    static TableEnvironment environment(
            String catalog, TestWarehouse db, String user, String schema) {
        Configuration config = Cluster.clientConfiguration();
        config.set(TableConfigOptions.LOCAL_TIME_ZONE, "America/Los_Angeles");
        TableEnvironment environment =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withConfiguration(config)
                                .build());
        environment.executeSql(
                "CREATE CATALOG %s WITH ('type' = 'incremental', 'url' = '%s', 'username' = '%s', 'password' = '%s', 'default-database' = '%s')"
                        .formatted(catalog, db.url(), user, TestPostgres.PASSWORD, schema));
        environment.useCatalog(catalog);
        return environment;
    }

    /** Runs statements that each end a line with a semicolon, and gives the last one's rows. */
    List<String> sql(String script) {
        List<String> rows = new ArrayList<>();
        for (String statement : script.split("(?m);[ \\t]*(--.*)?$")) {
            if (!statement.replaceAll("--.*", "").isBlank()) {
                rows.clear();
                try (CloseableIterator<Row> result = flink.executeSql(statement).collect()) {
                    result.forEachRemaining(
                            row ->
                                    rows.add(
                                            IntStream.range(0, row.getArity())
                                                    .mapToObj(i -> String.valueOf(row.getField(i)))
                                                    .collect(joining("|"))));
                } catch (RuntimeException e) {
                    throw e;
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }
        }
        return rows;
    }

    LoadResult load(String table) {
        return IncrementalLoads.of(flink).run(table);
    }

    String mark(String table) {
        return db.rows("SELECT increment_value FROM " + table + "_inc ORDER BY id DESC LIMIT 1")
                .get(0);
    }

    static String example(String name) {
        return Docs.example("docs/incremental-loads.md", name);
    }
}
