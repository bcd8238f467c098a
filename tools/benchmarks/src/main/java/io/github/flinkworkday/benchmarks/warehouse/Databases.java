package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Setting;

import javax.annotation.Nullable;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Makes empty warehouses, and removes them again. */
final class Databases implements AutoCloseable {
    private final Setting setting;
    private final Engine engine;
    private final List<String> onServer = new ArrayList<>();
    private final String username = System.getenv().getOrDefault("PGUSER", "postgres");
    private final String password = System.getenv().getOrDefault("PGPASSWORD", unique());
    @Nullable private final PostgresServer ownServer;

    Databases(Setting setting, Engine engine) throws IOException, InterruptedException {
        this.setting = setting;
        this.engine = engine;
        this.ownServer =
                engine == Engine.POSTGRESQL && setting.postgres() == null
                        ? new PostgresServer(username, password)
                        : null;
    }

    Database create() throws SQLException {
        String name = "benchmark_" + unique();
        if (engine == Engine.DUCKDB) {
            return new Database(
                    "jdbc:duckdb:" + setting.scratch().resolve(name + ".duckdb"), Map.of());
        }
        postgres("postgres").execute("CREATE DATABASE " + name);
        onServer.add(name);
        return postgres(name);
    }

    @Override
    public void close() throws SQLException {
        if (ownServer != null) {
            ownServer.close();
            return;
        }
        for (String name : onServer) {
            postgres("postgres").execute("DROP DATABASE " + name + " WITH (FORCE)");
        }
    }

    private Database postgres(String name) {
        String address = ownServer != null ? ownServer.address() : setting.postgres();
        return new Database(
                "jdbc:postgresql://" + address + "/" + name,
                Map.of("username", username, "password", password));
    }

    private static String unique() {
        return UUID.randomUUID().toString().replace("-", "");
    }
}
