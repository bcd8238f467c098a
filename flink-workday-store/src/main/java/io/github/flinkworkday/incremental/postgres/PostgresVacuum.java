package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;

/**
 * Writes tables anew, with their indexes and statistics. A plain VACUUM would leave the bytes in
 * the pages.
 */
final class PostgresVacuum {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
    private static final String STATISTICS = "pg_catalog.pg_statistic";

    /**
     * True while anyone may still see rows that were deleted before the transaction {@code %1$s}.
     */
    private static final String OLDER_READERS =
            "(SELECT 1 WHERE txid_snapshot_xmin(txid_current_snapshot()) <= %1$s"
                    + " OR EXISTS (SELECT FROM pg_stat_activity WHERE (datname = current_database() OR datname IS NULL) AND pid <> pg_backend_pid() AND age(backend_xmin) >= age('%2$s'::xid))"
                    + " OR EXISTS (SELECT FROM pg_replication_slots WHERE age(xmin) >= age('%2$s'::xid))) AS older";

    private final Session session;

    PostgresVacuum(Session session) {
        this.session = session;
    }

    /** Returns a sentence for each place that is out of reach. */
    List<String> rewrite(Collection<TableName> tables) {
        for (TableName table : tables) {
            if (!isOwned(session.sql(table))) {
                throw invalid(
                        "This user does not own %s, and so can't vacuum it: the old values are still in its files. Run the command again as its owner.",
                        table);
            }
            session.execute("ANALYZE " + session.sql(table));
        }
        awaitOlderReaders();
        tables.forEach(table -> vacuum(session.sql(table)));
        List<String> left = new ArrayList<>();
        left.add(
                "PostgreSQL's write-ahead log, with its archives and the standbys that replay it.");
        if (isOwned(STATISTICS)) {
            vacuum(STATISTICS);
        } else {
            left.add(
                    "Old samples of values in PostgreSQL's statistics, until the database's owner runs VACUUM FULL pg_statistic.");
        }
        return left;
    }

    /** The database's owner may vacuum any of its tables. */
    private boolean isOwned(String table) {
        return session.exists(
                "pg_class c, pg_database d WHERE datname = current_database() AND (pg_has_role(relowner, 'USAGE') OR pg_has_role(datdba, 'USAGE')) AND c.oid = "
                        + literal(table)
                        + "::regclass");
    }

    /**
     * VACUUM FULL copies the deleted rows that an open transaction may still see, without a word.
     */
    private void awaitOlderReaders() {
        long now = session.number("SELECT txid_current()");
        String readers = String.format(OLDER_READERS, now, Integer.toUnsignedString((int) now));
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (session.exists(readers)) {
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new IncrementalLoadException(
                        Kind.BUSY,
                        "An older transaction keeps PostgreSQL from removing the old values from its files. Run the command again when that has ended; pg_stat_activity shows it.");
            }
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
        }
    }

    /** Outside a transaction, which the session would begin behind a pooler. */
    private void vacuum(String table) {
        String sql = "VACUUM FULL " + table;
        try (Statement statement = session.statement(sql)) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }
}
