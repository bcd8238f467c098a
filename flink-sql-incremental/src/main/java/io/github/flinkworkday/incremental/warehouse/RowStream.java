package io.github.flinkworkday.incremental.warehouse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The rows of a query, fetched as they are read: all of them, or a failure. Until it is closed, its
 * session serves nothing else.
 */
final class RowStream implements AutoCloseable {
    private static final int FETCH_SIZE = 4096;

    private final Session session;
    private final String query;
    private final ResultSet rows;

    RowStream(Session session, String query) {
        this.session = session;
        this.query = query;
        session.dialect().streamResults(session, true);
        try {
            // PostgreSQL's driver fetches in batches only inside a transaction.
            session.connection().setAutoCommit(false);
            Statement statement = session.statement(query);
            statement.setFetchSize(FETCH_SIZE);
            statement.closeOnCompletion();
            this.rows = statement.executeQuery(query);
        } catch (SQLException e) {
            release();
            throw session.failure(e);
        }
    }

    boolean next() {
        try {
            if (rows.next()) {
                return true;
            }
        } catch (SQLException e) {
            session.dialect().throwStreamFailure(session, query);
            throw session.failure(e);
        }
        session.dialect().throwStreamFailure(session, query);
        return false;
    }

    <T> T read(Session.RowMapper<T> mapper) {
        try {
            return mapper.map(rows);
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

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

    private void release() {
        session.endTransaction();
        session.dialect().streamResults(session, false);
    }
}
