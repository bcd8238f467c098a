package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;

import org.apache.flink.annotation.Internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

import static io.github.flinkworkday.incremental.warehouse.Sql.quote;

/** One connection to a warehouse, with the locks it holds. For one thread at a time. */
@Internal
public final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** Reads the current row of a result. */
    @Internal
    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    private final Warehouse warehouse;
    private final Connection connection;
    private final Dialect dialect;
    private boolean inTransaction;

    Session(Warehouse warehouse, Connection connection, Dialect dialect) {
        this.warehouse = warehouse;
        this.connection = connection;
        this.dialect = dialect;
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Tables tables() {
        return new Tables(this);
    }

    public Names names() {
        return new Names(this);
    }

    /** The table's name as SQL. */
    public String sql(TableName table) {
        return dialect.schema(table.schema()) + "." + quote(table.name());
    }

    /** Runs a statement and returns the number of rows that it changed. */
    public long execute(String sql) {
        try (Statement statement = statement(sql)) {
            statement.execute(sql);
            return Math.max(0, statement.getLargeUpdateCount());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper) {
        try (Statement statement = statement(sql);
                ResultSet rows = statement.executeQuery(sql)) {
            List<T> mapped = new ArrayList<>();
            while (rows.next()) {
                mapped.add(mapper.map(rows));
            }
            return mapped;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The number that a query of one row and column gives; NULL counts as zero. */
    public long number(String sql) {
        return query(sql, row -> row.getLong(1)).get(0);
    }

    public boolean exists(String fromAndWhere) {
        return !query("SELECT 1 FROM " + fromAndWhere + " LIMIT 1", row -> true).isEmpty();
    }

    /** Hands over the rows of a query one by one, without holding them in memory. */
    public <T> void stream(String sql, RowMapper<T> mapper, Consumer<T> consumer) {
        try (RowStream rows = new RowStream(this, sql)) {
            while (rows.next()) {
                consumer.accept(rows.read(mapper));
            }
        }
    }

    /** Does all of the work or none of it. A nested call joins the outer transaction. */
    public <T> T transaction(Supplier<T> work) {
        if (inTransaction) {
            return work.get();
        }
        dialect.beforeTransaction();
        try {
            connection.setAutoCommit(false);
            inTransaction = true;
            T result = work.get();
            connection.commit();
            connection.setAutoCommit(true);
            return result;
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            inTransaction = false;
            endTransaction();
            dialect.afterTransaction(this);
        }
    }

    public void inTransaction(Runnable work) {
        transaction(
                () -> {
                    work.run();
                    return true;
                });
    }

    /** Does the work, and takes it back. */
    public void rehearse(Runnable work) {
        inTransaction(
                () -> {
                    work.run();
                    try {
                        connection.rollback();
                    } catch (SQLException e) {
                        throw failure(e);
                    }
                });
    }

    /** Takes the table's load lock until this session ends, or refuses at once. */
    public void lock(TableName table) {
        if (!dialect.tryLock(this, dialect.fold(sql(table)))) {
            throw new IncrementalLoadException(
                    IncrementalLoadException.Kind.BUSY,
                    "Another load of "
                            + table
                            + " is running. Nothing was changed; try again when it has finished.");
        }
    }

    @Override
    public void close() {
        try (Connection closing = connection) {
            endTransaction();
            dialect.unlockAll(closing);
        } catch (SQLException e) {
            LOG.debug("The connection to {} was already broken.", warehouse, e);
        }
    }

    Connection connection() {
        return connection;
    }

    IncrementalLoadException failure(SQLException cause) {
        return SqlErrors.wrap(warehouse, cause);
    }

    Statement statement(String sql) throws SQLException {
        LOG.trace("{}", sql);
        return connection.createStatement();
    }

    /** Rolls back whatever is open and belongs to no running {@link #transaction}. */
    void endTransaction() {
        try {
            if (!inTransaction && !connection.getAutoCommit()) {
                try {
                    connection.rollback();
                } finally {
                    connection.setAutoCommit(true);
                }
            }
        } catch (SQLException e) {
            LOG.debug("There was nothing left to roll back in {}.", warehouse, e);
        }
    }
}
