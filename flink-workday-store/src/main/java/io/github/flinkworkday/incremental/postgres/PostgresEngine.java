package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.warehouse.Engine;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;

import java.sql.SQLException;
import java.util.Properties;

/** PostgreSQL. This class needs no driver until it connects. */
@Internal
public enum PostgresEngine implements Engine {
    INSTANCE;

    @Override
    public Session connect(Warehouse warehouse, String url, Properties signIn) throws SQLException {
        return PostgresDialect.connect(warehouse, url, signIn);
    }

    @Override
    public boolean isEmbedded() {
        return false;
    }

    @Override
    public String defaultSchema() {
        return "public";
    }

    @Override
    public String fold(String name) {
        return name;
    }

    @Override
    public boolean takesColumnName(String name) {
        return PostgresLimits.takesColumnName(name);
    }

    @Override
    public String driver() {
        return "org.postgresql:postgresql";
    }
}
