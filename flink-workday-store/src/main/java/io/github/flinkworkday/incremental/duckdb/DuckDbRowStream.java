package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.warehouse.RowStream;
import io.github.flinkworkday.incremental.warehouse.Session;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A query's rows as text, through JDBC. */
final class DuckDbRowStream implements RowStream {
    private final Session session;
    private final DuckDbStreaming streaming;
    private final ResultSet rows;

    DuckDbRowStream(Session session, String query) {
        this.session = session;
        this.streaming = new DuckDbStreaming(session, query);
        try {
            Statement statement = session.statement(query);
            statement.closeOnCompletion();
            this.rows = statement.executeQuery(query);
        } catch (SQLException e) {
            streaming.release();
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
            streaming.throwHiddenFailure();
            throw session.failure(e);
        }
        streaming.throwHiddenFailure();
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
    public void abandon() {}

    @Override
    public void close() {
        try {
            rows.close();
        } catch (SQLException e) {
            throw session.failure(e);
        } finally {
            streaming.release();
        }
    }
}
