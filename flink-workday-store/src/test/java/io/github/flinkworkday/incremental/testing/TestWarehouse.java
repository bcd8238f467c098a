package io.github.flinkworkday.incremental.testing;

import io.github.flinkworkday.incremental.commit.Warehouses;
import io.github.flinkworkday.incremental.warehouse.Warehouse;
import io.github.flinkworkday.testing.TestPostgres;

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
import java.util.StringJoiner;
import java.util.UUID;

/** A real warehouse, and a way into it that bypasses the code under test. */
public final class TestWarehouse implements AutoCloseable {
    /** The warehouses that suites run on. */
    public enum Engine {
        DUCKDB,
        POSTGRES,
        /** PostgreSQL, which the code under test reaches through PgBouncer in transaction mode. */
        POOLED
    }

    private final TestPostgres postgres;
    private final Path folder;
    private final String url;
    private final Connection client;

    public TestWarehouse(Engine engine, Path folder) throws SQLException {
        this(
                engine == Engine.DUCKDB ? null : TestPostgres.createDatabase(),
                engine == Engine.POOLED,
                folder);
    }

    public TestWarehouse(TestPostgres postgres, boolean pooled, Path folder) throws SQLException {
        this.postgres = postgres;
        url =
                pooled
                        ? postgres.pooledUrl()
                        : postgres != null
                                ? postgres.url()
                                : "jdbc:duckdb:" + folder.resolve("dw.duckdb");
        this.folder = folder;
        client = connect();
        execute("SET TIME ZONE 'UTC'");
    }

    public boolean isPostgres() {
        return postgres != null;
    }

    public TestPostgres postgres() {
        return postgres;
    }

    public String url() {
        return url;
    }

    public Warehouse warehouse() {
        return isPostgres()
                ? Warehouses.of(url, TestPostgres.USERNAME, TestPostgres.PASSWORD)
                : Warehouses.of(url, null, null);
    }

    public Path passwordFile() {
        try {
            return Files.writeString(folder.resolve("password"), TestPostgres.PASSWORD + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Connection connect() throws SQLException {
        return isPostgres() ? postgres.connect() : DriverManager.getConnection(url);
    }

    /** Creates a schema with a new name, and makes it the client's default. */
    public String newSchema() {
        String schema = "s" + UUID.randomUUID().toString().substring(0, 8);
        execute("CREATE SCHEMA " + schema);
        execute("SET search_path = '" + schema + "'");
        return schema;
    }

    public void execute(String sql) {
        try (Statement statement = client.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Each row as its values with a bar between them. */
    public List<String> rows(String sql) {
        try (Statement statement = client.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    Object value = result.getObject(i);
                    row.add(value instanceof Boolean ? value.toString() : result.getString(i));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public List<String> tables(String schema) {
        return rows(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = '"
                        + schema
                        + "'");
    }

    @Override
    public void close() throws SQLException {
        client.close();
        if (postgres != null) {
            postgres.close();
        }
    }
}
