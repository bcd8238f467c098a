package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.literal;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static io.github.flinkworkday.incremental.warehouse.Sql.quoteAll;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** PostgreSQL: advisory locks, COPY into unlogged tables, and B-tree indexes. */
final class PostgresDialect extends Dialect {
    private static final int MAX_NAME_BYTES = 63;
    private static final String SETTINGS =
            "SET TIME ZONE 'UTC'; SET standard_conforming_strings = on; SET bytea_output = hex; SET jit = off;"
                    + " SET default_transaction_isolation = 'read committed'; SET tcp_keepalives_idle = 60;"
                    + " SELECT set_config(name, '60s', false) FROM pg_settings WHERE name = 'lock_timeout' AND setting = '0'";

    /** Lets the server notice a dead client in mid-statement. Not every platform can. */
    private static final String WATCH_CLIENT =
            "DO $$ BEGIN SET client_connection_check_interval = '1s'; EXCEPTION WHEN OTHERS THEN NULL; END $$";

    private boolean holdsLocks;

    static Session connect(Warehouse warehouse, String url, Properties signIn) throws SQLException {
        signIn.setProperty("ApplicationName", "flink-sql-incremental");
        signIn.setProperty("tcpKeepAlive", "true");
        signIn.setProperty("loginTimeout", "30");
        // The details of an error quote whole rows.
        signIn.setProperty("logServerErrorDetail", "false");
        if (!Secrets.literalsIn(url.replaceAll("\\?.*", "")).isEmpty()) {
            throw invalid(
                    "PostgreSQL's driver takes no user:password@ in a URL. Give %s a username and a password of their own.",
                    warehouse);
        }
        // The driver would log such a URL whole, with any password in it.
        if (!url.matches("(?s)jdbc:postgresql:((?!//)[^?]*|//|//[^/?]*/[^/?]*)(\\?.*)?")) {
            throw invalid(
                    "%s is not a URL of the form jdbc:postgresql://host:port/database.", warehouse);
        }
        Connection connection = requireNonNull(new org.postgresql.Driver().connect(url, signIn));
        try (Statement statement = connection.createStatement()) {
            statement.execute(SETTINGS);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
        return new Session(warehouse, connection, new PostgresDialect());
    }

    @Override
    public String fold(String name) {
        return name;
    }

    @Override
    Optional<String> objectionTo(Session session, String name) {
        int bytes = name.getBytes(StandardCharsets.UTF_8).length;
        return bytes <= MAX_NAME_BYTES
                ? Optional.empty()
                : Optional.of(
                        String.format(
                                Locale.ROOT,
                                "The name '%s' has %d bytes, and PostgreSQL would cut it to %d.",
                                name,
                                bytes,
                                MAX_NAME_BYTES));
    }

    @Override
    public String rowsWhereOrNull(String table, String condition, String column) {
        return "(SELECT * FROM "
                + table
                + " WHERE ("
                + condition
                + ") OR "
                + column
                + " IS NULL) AS t";
    }

    @Override
    public String rowId() {
        return "ctid";
    }

    @Override
    public void lockForWriting(Session session, TableName table) {
        session.execute("LOCK TABLE " + session.sql(table) + " IN SHARE ROW EXCLUSIVE MODE");
    }

    @Override
    public void analyze(Session session, TableName table, Collection<String> columns) {
        session.execute("ANALYZE " + session.sql(table) + " (" + quoteAll(columns) + ")");
    }

    @Override
    public boolean usesIndexes() {
        return true;
    }

    @Override
    public void index(Session session, TableName table, List<Column> columns) {
        StringBuilder leading = new StringBuilder();
        for (int i = 0; i < columns.size(); i++) {
            leading.append(" AND ").append(indexColumnIs(i, columns.get(i)));
        }
        createIndexUnless(
                session,
                table,
                leading.toString(),
                columns.stream().map(column -> quote(column.name())).collect(joining(", ")));
    }

    @Override
    public void indexForRanges(Session session, TableName table, Column column) {
        boolean text = column.type().is(LogicalTypeFamily.CHARACTER_STRING);
        if (!column.isOpaque()) {
            createIndexUnless(
                    session,
                    table,
                    " AND "
                            + indexColumnIs(0, column)
                            + (text
                                    ? " AND indcollation[0] IN (SELECT oid FROM pg_collation WHERE collname = 'C')"
                                    : ""),
                    quote(column.name()) + (text ? " COLLATE \"C\"" : ""));
        }
    }

    private static String indexColumnIs(int position, Column column) {
        return "indkey["
                + position
                + "] = (SELECT attnum FROM pg_attribute WHERE attrelid = indrelid AND attname = "
                + literal(column.name())
                + ")";
    }

    private void createIndexUnless(
            Session session, TableName table, String matches, String columns) {
        if (!session.exists(
                "pg_index WHERE indrelid = "
                        + oid(table)
                        + " AND indisvalid AND indpred IS NULL"
                        + matches)) {
            session.execute("CREATE INDEX ON " + session.sql(table) + " (" + columns + ")");
        }
    }

    @Override
    public void enforceKey(Session session, TableName table, List<String> key) {
        if (!session.exists("pg_index WHERE indisprimary AND indrelid = " + oid(table))) {
            session.execute(
                    "ALTER TABLE "
                            + session.sql(table)
                            + " ADD PRIMARY KEY ("
                            + quoteAll(key)
                            + ")");
        }
    }

    @Override
    public void dropPrimaryKey(Session session, TableName table) {
        for (String constraint :
                session.query(
                        "SELECT conname FROM pg_constraint WHERE contype = 'p' AND conrelid = "
                                + oid(table),
                        row -> row.getString(1))) {
            session.execute(
                    "ALTER TABLE " + session.sql(table) + " DROP CONSTRAINT " + quote(constraint));
        }
    }

    @Override
    public boolean mayAlter(Session session, TableName table) {
        return session.exists(
                "pg_class WHERE pg_has_role(relowner, 'USAGE') AND oid = " + oid(table));
    }

    @Override
    public void rebuild(Session session, StoredTable table, RowType columns) {
        String alter = "ALTER TABLE " + session.sql(table.name());
        session.execute("TRUNCATE " + session.sql(table.name()));
        dropPrimaryKey(session, table.name());
        for (RowType.RowField field : columns.getFields()) {
            String name = quote(field.getName());
            String type = nativeType(field.getName(), field.getType());
            Optional<Column> old = table.column(field.getName());
            if (old.isEmpty()) {
                session.execute(alter + " ADD COLUMN " + name + " " + type);
            } else if (!old.get().nativeType().equals(type)) {
                session.execute(alter + " ALTER COLUMN " + name + " TYPE " + type + " USING NULL");
            }
            session.execute(
                    alter
                            + " ALTER COLUMN "
                            + name
                            + (field.getType().isNullable() ? " DROP" : " SET")
                            + " NOT NULL");
        }
        for (Column column : table.columns()) {
            if (columns.getFieldIndex(column.name()) < 0) {
                session.execute(alter + " DROP COLUMN " + quote(column.name()));
            }
        }
    }

    @Override
    public String serialColumn(Session session, TableName table, String column) {
        return quote(column) + " bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY";
    }

    @Override
    public long nextSerial(Session session, TableName table, String column) {
        String sequence =
                "pg_get_serial_sequence("
                        + literal(session.sql(table))
                        + ", "
                        + literal(column)
                        + ")";
        long top = session.number("SELECT max(" + quote(column) + ") FROM " + session.sql(table));
        long next = session.number("SELECT nextval(" + sequence + ")");
        return next > top
                ? next
                : session.number("SELECT setval(" + sequence + ", " + (top + 1) + ")");
    }

    @Override
    public void dropWithSerial(Session session, TableName table) {
        session.execute("DROP TABLE IF EXISTS " + session.sql(table));
    }

    @Override
    boolean mayRead(Session session, TableName table) {
        return session.exists(
                "pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = "
                        + literal(table.schema())
                        + "::text AND relname = "
                        + literal(table.name())
                        + "::text AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')");
    }

    @Override
    String schema(String schema) {
        return quote(schema);
    }

    @Override
    Optional<String> nativeType(LogicalType type) {
        return PostgresTypes.nativeType(type);
    }

    @Override
    Optional<LogicalType> flinkType(String nativeType) {
        return PostgresTypes.flinkType(nativeType);
    }

    @Override
    String schemasQuery() {
        return "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1";
    }

    @Override
    String tablesQuery(String schema, @Nullable String name) {
        // Compared as text, because a literal of type name would be cut to 63 bytes.
        return "SELECT relname, relkind IN ('v', 'm') FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                + " WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname = "
                + literal(schema)
                + "::text"
                + (name == null ? "" : " AND relname = " + literal(name) + "::text")
                + " ORDER BY 1";
    }

    @Override
    String columnsQuery(TableName table) {
        return "SELECT attname, format_type(atttypid, atttypmod), NOT attnotnull, col_description(attrelid, attnum) FROM pg_attribute"
                + " WHERE attrelid = "
                + oid(table)
                + " AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
    }

    @Override
    String primaryKeyQuery(TableName table) {
        return "SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)"
                + " WHERE contype = 'p' AND conrelid = "
                + oid(table)
                + " ORDER BY array_position(conkey, attnum)";
    }

    private String oid(TableName table) {
        return literal(quote(table.schema()) + "." + quote(table.name())) + "::regclass";
    }

    @Override
    String asJson(String expression, Column column) {
        return column.nativeType().endsWith("[]")
                ? "to_json(" + expression + "::text[])"
                : expression;
    }

    @Override
    byte[] parseBytes(String text) {
        return org.apache.flink.util.StringUtils.hexStringToByte(text.substring("\\x".length()));
    }

    @Override
    String createScratchTable(String table, String definitions) {
        return "CREATE UNLOGGED TABLE "
                + table
                + " ("
                + definitions
                + ") WITH (autovacuum_enabled = false)";
    }

    @Override
    String foldInSql(String expression) {
        return expression;
    }

    @Override
    BulkWriter bulkWriter(Session session, TableName table, RowType type) throws SQLException {
        return new PostgresCopyWriter(session.connection(), session.sql(table), type);
    }

    @Override
    boolean tryLock(Session session, String name) {
        if (!holdsLocks) {
            session.execute(WATCH_CLIENT);
            holdsLocks = true;
        }
        return session.query(
                        "SELECT pg_try_advisory_lock(" + lockId(name) + ")",
                        row -> row.getBoolean(1))
                .get(0);
    }

    /** Closing would free them too, but only once the server has noticed. */
    @Override
    void unlockAll(Connection connection) throws SQLException {
        if (holdsLocks) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("SELECT pg_advisory_unlock_all()");
            }
        }
    }

    @Override
    void lockUntilCommit(Session session, String name) {
        session.execute("SELECT pg_advisory_xact_lock(" + lockId(quote(name)) + ")");
    }

    /** Loads of different versions exclude each other only while this stays as it is. */
    private static long lockId(String name) {
        return UUID.nameUUIDFromBytes(
                        ("flink-sql-incremental " + name).getBytes(StandardCharsets.UTF_8))
                .getMostSignificantBits();
    }

    @Override
    void waitForNoLocks(Session session) {
        session.execute("SET LOCAL lock_timeout = '200ms'");
    }

    @Override
    void beforeTransaction() {}

    @Override
    void afterTransaction(Session session) {}

    @Override
    void beforeAltering(Session session, TableName table) {}

    @Override
    public boolean altersTablesWithDefaults() {
        return true;
    }

    @Override
    void streamResults(Session session, boolean on) {}

    @Override
    void throwStreamFailure(Session session, String query) {}
}
