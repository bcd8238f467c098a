package io.github.flinkworkday.cli.jdbc;

import org.apache.flink.connector.jdbc.core.database.JdbcFactory;
import org.apache.flink.connector.jdbc.core.database.catalog.JdbcCatalog;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.table.api.ValidationException;

/** Lets tables with {@code 'connector' = 'jdbc'} read and write DuckDB files. */
public final class DuckDbJdbcFactory implements JdbcFactory {
    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith("jdbc:duckdb:");
    }

    @Override
    public JdbcDialect createDialect() {
        return new DuckDbJdbcDialect();
    }

    @Override
    public JdbcCatalog createCatalog(
            ClassLoader classLoader,
            String name,
            String defaultDatabase,
            String username,
            String password,
            String baseUrl) {
        throw new ValidationException(
                "There is no JDBC catalog for DuckDB. Use a catalog with 'type' = 'incremental'.");
    }
}
