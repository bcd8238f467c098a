package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.value.NestedValues;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.BulkWriter;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.RowSource;
import io.github.flinkworkday.incremental.warehouse.RowStream;
import io.github.flinkworkday.incremental.warehouse.Serials;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.SystemCatalog;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import org.postgresql.PGConnection;

import javax.annotation.Nullable;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;

/** PostgreSQL: advisory locks, COPY into unlogged tables, and B-tree indexes. */
final class PostgresDialect extends Dialect {
    private final boolean pooled;
    private final PostgresLocks locks;

    private PostgresDialect(boolean pooled) {
        this.pooled = pooled;
        this.locks = new PostgresLocks(pooled);
    }

    static Session connect(Warehouse warehouse, String url, Properties signIn) throws SQLException {
        signIn.setProperty("ApplicationName", "flink-sql-incremental");
        signIn.setProperty("tcpKeepAlive", "true");
        signIn.setProperty("loginTimeout", "30");
        // A prepared statement would stay behind on a pooler's connection.
        signIn.setProperty("prepareThreshold", "0");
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
        Connection connection = PostgresTls.connect(warehouse, url, signIn);
        try (Statement statement = connection.createStatement()) {
            boolean pooled = isBehindPooler(connection, statement);
            if (!pooled) {
                statement.execute(PostgresSettings.all(false));
            }
            return new Session(warehouse, connection, new PostgresDialect(pooled));
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * A pooler greets its clients with a process id of its own, so that it can pass on
     * cancellations.
     */
    private static boolean isBehindPooler(Connection connection, Statement statement)
            throws SQLException {
        try (ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
            return row.next()
                    && row.getInt(1) != connection.unwrap(PGConnection.class).getBackendPID();
        }
    }

    @Override
    public String fold(String name) {
        return name;
    }

    @Override
    public Optional<String> objectionTo(Session session, String name) {
        return PostgresLimits.objectionTo(session, name);
    }

    @Override
    public boolean isSystemColumn(String name) {
        return PostgresLimits.isSystemColumn(name);
    }

    @Override
    public boolean isSystemSchema(String name) {
        return name.startsWith("pg_") || name.equals("information_schema");
    }

    @Override
    public boolean holds(Session session, String text) {
        return PostgresLimits.holds(session, text);
    }

    @Override
    public IncrementalLoadException explain(
            Session session,
            IncrementalLoadException failure,
            TableName rows,
            RowType type,
            List<String> key) {
        return PostgresLimits.explain(session, failure, rows, type, key);
    }

    @Override
    public String rowsWhereOrNull(String table, String condition, String column) {
        return String.format(
                "(SELECT * FROM %s WHERE (%s) OR %s IS NULL) AS t", table, condition, column);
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
    public List<String> wipe(Session session, Collection<TableName> tables) {
        return new PostgresVacuum(session).rewrite(tables);
    }

    @Override
    public boolean usesIndexes() {
        return true;
    }

    @Override
    public String convert(String value, LogicalType from, LogicalType to) {
        return PostgresTypes.convert(value, from, to, 0);
    }

    @Override
    public String elementsOf(String list, LogicalType type) {
        return (PostgresTypes.isNativeArray(type) ? "unnest(" : "jsonb_array_elements(")
                + list
                + ")";
    }

    @Override
    public String fieldOf(String group, RowType.RowField field) {
        LogicalType type = field.getType();
        String template =
                PostgresTypes.isNativeArray(type)
                        ? "CASE WHEN %1$s -> %2$s IS NOT NULL THEN CAST(ARRAY(SELECT jsonb_array_elements_text(%1$s -> %2$s)) AS %3$s) END"
                        : NestedValues.isNested(type) ? "%s -> %s" : "CAST(%s ->> %s AS %s)";
        return String.format(
                template, group, literal(field.getName()), nativeType(field.getName(), type));
    }

    @Override
    public String nameInView(TableName table) {
        return quote(table.schema()) + "." + quote(table.name());
    }

    @Override
    public void checkRights(Session session, TableName table, boolean deletes) {
        String lacking =
                "SELECT wanted FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE'%s]) AS wanted WHERE NOT has_table_privilege(to_regclass(%s), wanted)";
        List<String> rights =
                session.strings(
                        String.format(
                                lacking, deletes ? ", 'DELETE'" : "", literal(session.sql(table))));
        if (!rights.isEmpty()) {
            throw new IncrementalLoadException(
                    IncrementalLoadException.Kind.FAILED,
                    String.format(
                            "This user lacks rights on %s that a load needs: %s. Make it the table's owner.",
                            table, String.join(", ", rights)));
        }
    }

    @Override
    public void checkTemporaryTables(Session session, TableName table) {
        if (!session.exists(
                "pg_database WHERE datname = current_database() AND has_database_privilege(oid, 'TEMPORARY')")) {
            throw new IncrementalLoadException(
                            IncrementalLoadException.Kind.FAILED,
                            String.format(
                                    "%s has no key, so its rows are matched in a temporary table, and this user may not create one.",
                                    table))
                    .withRemedy(Remedy.GRANT_TEMPORARY);
        }
    }

    @Override
    public boolean mayRead(Session session, TableName table) {
        return session.exists(
                String.format(
                        "pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s::text AND relname = %s::text"
                                + " AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')",
                        literal(table.schema()), literal(table.name())));
    }

    @Override
    public SystemCatalog catalog() {
        return new PostgresCatalog();
    }

    @Override
    public Serials serials() {
        return new PostgresSerials();
    }

    @Override
    public String schema(String schema) {
        return quote(schema);
    }

    @Override
    public Optional<String> nativeType(LogicalType type) {
        return PostgresTypes.nativeType(type);
    }

    @Override
    public String asJson(String expression, Column column) {
        return column.nativeType().endsWith("[]")
                ? "to_json(" + expression + "::text[])"
                : expression;
    }

    @Override
    public byte[] parseBytes(String text) {
        return org.apache.flink.util.StringUtils.hexStringToByte(text.substring("\\x".length()));
    }

    @Override
    public String createScratchTable(String table, String definitions) {
        return String.format(
                "CREATE UNLOGGED TABLE %s (%s) WITH (autovacuum_enabled = false)",
                table, definitions);
    }

    @Override
    public String hashOf(List<Column> columns) {
        // Each value is hashed by itself, since quoting them into one text takes a third longer.
        String value = "COALESCE(hashtextextended(CAST(%s AS text) COLLATE \"C\", %d), %2$d)";
        StringJoiner values = new StringJoiner(" # ");
        for (int i = 0; i < columns.size(); i++) {
            values.add(String.format(Locale.ROOT, value, Sql.quote(columns.get(i).name()), i + 1));
        }
        // Mixed once more, or values could change rows unseen. Only the seed keeps all 64 bits.
        return "hashint8extended(0, " + values + ")";
    }

    @Override
    public BulkWriter bulkWriter(Session session, TableName table, RowType type, List<String> key) {
        return new PostgresCopyWriter(session, table, type, key);
    }

    @Override
    public boolean tryLock(Session session, String name) {
        return locks.tryLock(session, name);
    }

    @Override
    public void unlockAll(Connection connection) throws SQLException {
        locks.unlockAll(connection);
    }

    @Override
    public void lockUntilCommit(Session session, String name) {
        PostgresLocks.lockUntilCommit(session, name);
    }

    @Override
    public void waitForNoLocks(Session session) {
        session.execute("SET LOCAL lock_timeout = '200ms'");
    }

    @Override
    public Alteration alteration(Session session, TableName table) {
        return new PostgresAlteration(session, table);
    }

    @Override
    public void checkWidth(int columns) {
        PostgresLimits.checkWidth(columns, 0);
    }

    @Override
    public boolean isTakenOtherwise(Session session, TableName name) {
        String others =
                "(SELECT relname, relnamespace FROM pg_class WHERE relkind NOT IN ('r', 'p', 'f', 'v', 'm') UNION ALL SELECT typname, typnamespace FROM pg_type WHERE typrelid = 0 AND typelem = 0) AS other"
                        + " JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s AND relname = %s";
        return session.exists(String.format(others, literal(name.schema()), literal(name.name())));
    }

    @Override
    public boolean altersTablesWithDefaults() {
        return true;
    }

    @Override
    public RowStream stream(Session session, String query) {
        return new PostgresRowStream(session, query);
    }

    @Override
    public RowSource read(Session session, List<Column> columns, String from) {
        RowReader reader = new RowReader(this, columns);
        RowStream texts = stream(session, "SELECT " + reader.selectList() + " FROM " + from);
        return new RowSource() {
            @Override
            public @Nullable RowData nextRow() {
                return texts.next() ? reader.read(texts.texts()) : null;
            }

            @Override
            public void abandon() {
                texts.abandon();
            }
        };
    }

    @Override
    public boolean isPooled() {
        return pooled;
    }

    @Override
    public boolean hasSavepoints() {
        return true;
    }

    @Override
    public void afterBegin(Session session) {
        if (!pooled) {
            return;
        }
        String settings =
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; "
                        + PostgresSettings.all(true)
                        + (locks.holdsAny() ? "; " + PostgresSettings.watchClient(true) : "");
        try {
            session.execute(settings);
        } catch (IncrementalLoadException e) {
            if (e.getKind() != IncrementalLoadException.Kind.UNREACHABLE) {
                throw e;
            }
            // No setting keeps a pooled connection from being closed while a source is waited for.
            session.reconnect();
            session.execute(settings);
        }
    }
}
