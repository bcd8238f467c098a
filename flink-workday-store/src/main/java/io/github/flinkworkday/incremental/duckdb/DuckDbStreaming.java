package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.warehouse.Session;

/** The transaction in which DuckDB gives a query's rows before it has found all. */
final class DuckDbStreaming {
    private final Session session;
    private final String query;
    private final Session.Step transaction;

    DuckDbStreaming(Session session, String query) {
        this.session = session;
        this.query = query;
        streamResults(true);
        this.transaction = session.begin();
    }

    /**
     * The driver ends a stream that fails midway as if it were whole, or without saying why. Only
     * the aborted transaction shows it, and only another run of the query tells the cause.
     */
    void throwHiddenFailure() {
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

    void release() {
        transaction.close();
        streamResults(false);
    }

    /** Not as a property, which every other connection of this JVM would have to repeat. */
    private void streamResults(boolean on) {
        session.execute("SET SESSION jdbc_stream_results = " + on);
    }
}
