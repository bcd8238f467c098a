package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.RowStream;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.data.RowData;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Has DuckDB give a query's rows before it has found all. */
final class DuckDbRowStream implements RowStream {
    private final Session session;
    private final String query;
    private final Session.Step transaction;
    private final ResultSet rows;

    DuckDbRowStream(Session session, String query) {
        this.session = session;
        this.query = query;
        streamResults(true);
        this.transaction = session.begin();
        try {
            Statement statement = session.statement(query);
            statement.closeOnCompletion();
            this.rows = statement.executeQuery(query);
        } catch (SQLException e) {
            release();
            throw session.failure(e);
        }
    }

    @Override
    public boolean next() {
        try {
            if (rows.next()) {
                return true;
            }
        } catch (SQLException e) {
            throwHiddenFailure();
            throw session.failure(e);
        }
        throwHiddenFailure();
        return false;
    }

    @Override
    public List<String> texts() {
        try {
            List<String> texts = new ArrayList<>();
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                texts.add(rows.getString(i));
            }
            return texts;
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    @Override
    public RowData read(RowReader reader) {
        try {
            return reader.read(rows);
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    @Override
    public void abandon() {}

    @Override
    public void close() {
        try {
            rows.close();
        } catch (SQLException e) {
            throw session.failure(e);
        } finally {
            release();
        }
    }

    /**
     * The driver ends a stream that fails midway as if it were whole, or without saying why. Only
     * the aborted transaction shows it, and only another run of the query tells the cause.
     */
    private void throwHiddenFailure() {
        try {
            session.execute("SELECT 1");
        } catch (IncrementalLoadException aborted) {
            release();
            session.execute("EXPLAIN ANALYZE " + query);
            throw new IncrementalLoadException(
                    IncrementalLoadException.Kind.FAILED,
                    String.format(
                            "A query broke off in the warehouse %s, which may have run out of memory or disk space. Try again.",
                            session.warehouse()),
                    aborted);
        }
    }

    private void release() {
        transaction.close();
        streamResults(false);
    }

    /** Not as a property, which every other connection of this JVM would have to repeat. */
    private void streamResults(boolean on) {
        session.execute("SET SESSION jdbc_stream_results = " + on);
    }
}
