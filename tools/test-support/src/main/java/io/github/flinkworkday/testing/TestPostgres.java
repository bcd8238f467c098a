package io.github.flinkworkday.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

import static org.junit.jupiter.api.Assumptions.abort;

/**
 * A database of its own on the server that {@code TEST_POSTGRES} names as {@code HOST:PORT}.
 * Without a server the calling test is skipped; {@code .ci/run} starts one and allows no skips.
 */
public final class TestPostgres implements AutoCloseable {
    public static final String USERNAME = "postgres";
    public static final String PASSWORD = "postgres";

    private final String server;
    private final String database;

    private TestPostgres(String server, String database) {
        this.server = server;
        this.database = database;
    }

    public static TestPostgres createDatabase() throws SQLException {
        String server = System.getenv("TEST_POSTGRES");
        if (server == null) {
            return abort("Set TEST_POSTGRES=HOST:PORT to run the PostgreSQL tests.");
        }
        String name = "test_" + UUID.randomUUID().toString().replace("-", "");
        TestPostgres postgres = new TestPostgres(server, name);
        postgres.administer("CREATE DATABASE " + name);
        return postgres;
    }

    public String url() {
        return urlOf(database);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USERNAME, PASSWORD);
    }

    @Override
    public void close() throws SQLException {
        administer("DROP DATABASE " + database + " WITH (FORCE)");
    }

    private String urlOf(String name) {
        return "jdbc:postgresql://" + server + "/" + name;
    }

    private void administer(String sql) throws SQLException {
        try (Connection admin = DriverManager.getConnection(urlOf("postgres"), USERNAME, PASSWORD);
                Statement statement = admin.createStatement()) {
            statement.execute(sql);
        }
    }
}
