package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.LocalFlink;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.TableEnvironment;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A warehouse. No connection stays open, since DuckDB lets one process at a time have its file.
 *
 * @param credentials {@code username} and {@code password}, or nothing
 */
record Database(String url, Map<String, String> credentials) {
    void execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** The first row of a query. */
    List<Long> numbers(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            List<Long> numbers = new ArrayList<>();
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                numbers.add(Long.parseLong(row.getString(column)));
            }
            return numbers;
        }
    }

    /** A batch environment with this warehouse as its catalog. */
    TableEnvironment asCatalog() {
        StringBuilder options = new StringBuilder();
        credentials.forEach(
                (name, value) ->
                        options.append(", '%s' = '%s'".formatted(name, value.replace("'", "''"))));
        TableEnvironment flink =
                TableEnvironment.create(LocalFlink.settings(RuntimeExecutionMode.BATCH));
        flink.executeSql(
                "CREATE CATALOG dw WITH ('type' = 'incremental', 'url' = '%s'%s)"
                        .formatted(url, options));
        flink.useCatalog("dw");
        return flink;
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(
                url, credentials.get("username"), credentials.get("password"));
    }
}
