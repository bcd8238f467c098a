package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.SystemCatalog;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.literal;

/** Queries of DuckDB's catalog functions, for one database. */
final class DuckDbCatalog implements SystemCatalog {
    private final String database;

    DuckDbCatalog(String database) {
        this.database = database;
    }

    @Override
    public String schemasQuery() {
        return "SELECT schema_name FROM duckdb_schemas() WHERE database_name = "
                + literal(database)
                + " ORDER BY 1";
    }

    @Override
    public String tablesQuery(String schema, @Nullable String name) {
        return String.format(
                "SELECT table_name, false FROM duckdb_tables() WHERE %s UNION ALL SELECT view_name, true FROM duckdb_views() WHERE NOT internal AND %s ORDER BY 1",
                names(schema, "table_name", name), names(schema, "view_name", name));
    }

    @Override
    public String columnsQuery(TableName table) {
        return "SELECT column_name, data_type, is_nullable, comment FROM duckdb_columns() WHERE "
                + isTable(table)
                + " ORDER BY column_index";
    }

    @Override
    public String primaryKeyQuery(TableName table) {
        return "SELECT unnest(constraint_column_names) FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY' AND "
                + isTable(table);
    }

    @Override
    public Optional<LogicalType> flinkType(String nativeType) {
        return DuckDbTypes.flinkType(nativeType);
    }

    @Override
    public String foldInSql(String expression) {
        return "translate("
                + expression
                + ", 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')";
    }

    /** The condition for a table in DuckDB's catalog functions. */
    String isTable(TableName table) {
        return names(table.schema(), "table_name", table.name());
    }

    private String names(String schema, String nameColumn, @Nullable String name) {
        return "database_name = "
                + literal(database)
                + isNamed("schema_name", schema)
                + (name == null ? "" : isNamed(nameColumn, name));
    }

    private String isNamed(String column, String name) {
        return " AND " + foldInSql(column) + " = " + literal(DuckDbEngine.FILE.fold(name));
    }
}
