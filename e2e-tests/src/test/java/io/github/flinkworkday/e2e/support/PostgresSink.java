package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.TestPostgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** A table in PostgreSQL, written by Flink's JDBC connector. */
public final class PostgresSink implements Sink {
    private final TestPostgres postgres;
    private final String name;

    public PostgresSink(TestPostgres postgres, String name) throws SQLException {
        this.postgres = postgres;
        this.name = name;
        try (Connection connection = postgres.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE "
                            + name
                            + " (id text PRIMARY KEY, posted date, amount numeric(18, 2), memo text)");
        }
    }

    @Override
    public String declaration() {
        return Payroll.createTable(
                name,
                Payroll.SCHEMA_WITH_MEMO,
                Map.of(
                        "connector",
                        "jdbc",
                        "url",
                        postgres.url(),
                        "username",
                        TestPostgres.USERNAME,
                        "password",
                        TestPostgres.PASSWORD,
                        "table-name",
                        name));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<String> rows(String... columns) throws SQLException {
        try (Connection connection = postgres.connect()) {
            return Rows.query(connection, "SELECT " + String.join(", ", columns) + " FROM " + name);
        }
    }
}
