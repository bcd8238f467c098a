package io.github.flinkworkday.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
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
    private final List<String> users = new ArrayList<>();

    private TestPostgres(String server, String database) {
        this.server = server;
        this.database = database;
    }

    public static TestPostgres createDatabase() throws SQLException {
        return createDatabase("");
    }

    /** A database whose encoding is another than UTF8, such as LATIN1. */
    public static TestPostgres createEncoded(String encoding) throws SQLException {
        return createDatabase(" TEMPLATE template0 LOCALE 'C' ENCODING '" + encoding + "'");
    }

    private static TestPostgres createDatabase(String options) throws SQLException {
        String server = System.getenv("TEST_POSTGRES");
        if (server == null) {
            return abort("Set TEST_POSTGRES=HOST:PORT to run the PostgreSQL tests.");
        }
        String name = "test_" + UUID.randomUUID().toString().replace("-", "");
        TestPostgres postgres = new TestPostgres(server, name);
        postgres.administer("CREATE DATABASE " + name + options);
        return postgres;
    }

    public String url() {
        return urlOf(database);
    }

    public String name() {
        return database;
    }

    /** The database behind the PgBouncer in transaction mode that {@code TEST_PGBOUNCER} names. */
    public String pooledUrl() {
        String pooler = System.getenv("TEST_PGBOUNCER");
        return pooler == null
                ? abort("Set TEST_PGBOUNCER=HOST:PORT to run the PgBouncer tests.")
                : "jdbc:postgresql://" + pooler + "/" + database;
    }

    /** A new user with no rights and the usual password, who is dropped with the database. */
    public String createUser() throws SQLException {
        String user = database + "_" + users.size();
        administer("CREATE ROLE " + user + " LOGIN PASSWORD '" + PASSWORD + "'");
        users.add(user);
        return user;
    }

    String server() {
        return server;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USERNAME, PASSWORD);
    }

    @Override
    public void close() throws SQLException {
        administer("DROP DATABASE " + database + " WITH (FORCE)");
        for (String user : users) {
            administer("DROP ROLE " + user);
        }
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
