package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.TestPostgres;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A warehouse as someone with a database client sees it. */
public final class Warehouse implements AutoCloseable {
    /** The kinds of warehouse. */
    public enum Kind {
        DUCKDB,
        POSTGRESQL
    }

    /** What {@code --warehouse} takes. */
    public final String location;

    private final TestPostgres postgres;

    public Warehouse(Kind kind, Path folder) throws SQLException {
        postgres = kind == Kind.POSTGRESQL ? TestPostgres.createDatabase() : null;
        location =
                postgres == null ? folder.resolve("warehouse.duckdb").toString() : postgres.url();
    }

    public List<String> query(String sql) throws SQLException {
        try (Connection connection = connect()) {
            return Rows.query(connection, sql);
        }
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public List<String> tables(String schema) throws SQLException {
        return query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = '"
                        + schema
                        + "'");
    }

    @Override
    public void close() throws SQLException {
        if (postgres != null) {
            postgres.close();
        }
    }

    private Connection connect() throws SQLException {
        return postgres == null
                ? DriverManager.getConnection("jdbc:duckdb:" + location)
                : postgres.connect();
    }
}
