package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.SystemCatalog;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** Queries of PostgreSQL's system catalogs. */
final class PostgresCatalog implements SystemCatalog {
    @Override
    public String schemasQuery() {
        return "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1";
    }

    @Override
    public String tablesQuery(String schema, @Nullable String name) {
        // Compared as text, because a literal of type name would be cut to 63 bytes.
        return String.format(
                "SELECT relname, relkind IN ('v', 'm') FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                        + " WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname = %s::text%s ORDER BY 1",
                literal(schema), name == null ? "" : " AND relname = " + literal(name) + "::text");
    }

    @Override
    public String columnsQuery(TableName table) {
        return "SELECT attname, format_type(atttypid, atttypmod), NOT attnotnull, col_description(attrelid, attnum) FROM pg_attribute"
                + " WHERE attrelid = "
                + oid(table)
                + " AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
    }

    @Override
    public String primaryKeyQuery(TableName table) {
        return "SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)"
                + " WHERE contype = 'p' AND conrelid = "
                + oid(table)
                + " ORDER BY array_position(conkey, attnum)";
    }

    @Override
    public Optional<LogicalType> flinkType(String nativeType) {
        return PostgresTypes.flinkType(nativeType);
    }

    @Override
    public String foldInSql(String expression) {
        return expression;
    }

    private String oid(TableName table) {
        return literal(quote(table.schema()) + "." + quote(table.name())) + "::regclass";
    }
}
