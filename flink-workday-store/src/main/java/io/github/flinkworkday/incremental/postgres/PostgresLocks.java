package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * The locks of one session. Behind a pooler, its next transaction may run on another connection to
 * the server, and a lock left on the last one would block every later load. There the locks belong
 * to a transaction that a second session keeps open, and end with it.
 */
final class PostgresLocks {
    private static final long FIRST_ATTEMPT_MILLIS = 100;
    private static final long LONGEST_ATTEMPT_MILLIS = 800;

    private final boolean pooled;
    private final Set<Long> held = new LinkedHashSet<>();
    private @Nullable Session holder;

    PostgresLocks(boolean pooled) {
        this.pooled = pooled;
    }

    boolean holdsAny() {
        return !held.isEmpty();
    }

    boolean tryLock(Session session, String name) {
        long id = idOf(name);
        if (!pooled && held.isEmpty()) {
            session.execute(PostgresSettings.watchClient(false));
        }
        boolean taken =
                pooled
                        ? takeInPool(session.warehouse(), id)
                        : ask(session, "pg_try_advisory_lock", id);
        if (taken) {
            held.add(id);
        }
        return taken;
    }

    /** Closing would free them too, but only once the server has noticed. */
    void unlockAll(Connection connection) throws SQLException {
        if (holder != null) {
            holder.close();
            holder = null;
        } else if (!pooled && holdsAny()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("SELECT pg_advisory_unlock_all()");
            }
        }
    }

    static void lockUntilCommit(Session session, String name) {
        session.execute("SELECT pg_advisory_xact_lock(" + idOf(quote(name)) + ")");
    }

    /**
     * Waits until no one reads the table, for as long as {@code lock_timeout} allows. New readers
     * queue behind whoever waits for this lock, so it is asked for briefly, with pauses.
     */
    static void lockOutReaders(Session session, TableName table) {
        long patience =
                session.number(
                        "SELECT CAST(setting AS bigint) FROM pg_settings WHERE name = 'lock_timeout'");
        String lock =
                "SET LOCAL lock_timeout = %s; LOCK TABLE %s IN ACCESS EXCLUSIVE MODE; SET LOCAL lock_timeout = %s";
        long waited = 0;
        for (long millis = Math.min(patience, FIRST_ATTEMPT_MILLIS);
                ;
                millis = Math.min(2 * millis, LONGEST_ATTEMPT_MILLIS)) {
            String attempt = String.format(lock, millis, session.sql(table), patience);
            try {
                session.attempt(() -> session.execute(attempt));
                return;
            } catch (IncrementalLoadException e) {
                waited += 3 * millis;
                if (e.getKind() != Kind.BUSY) {
                    throw e;
                } else if (waited >= patience) {
                    throw e.reworded(
                            String.format(
                                    "The warehouse %s is busy: %s must be altered, and another session has not stopped reading it. Nothing was changed; try again when its transaction has ended.",
                                    session.warehouse(), table),
                            e);
                }
            }
            pause(2 * millis);
        }
    }

    private boolean takeInPool(Warehouse warehouse, long id) {
        if (holder != null) {
            try {
                return hold(holder, id);
            } catch (IncrementalLoadException e) {
                if (e.getKind() != Kind.UNREACHABLE) {
                    throw e;
                }
                // A pooler may end a transaction that stays idle. A commit is safe without the
                // locks.
                holder.close();
                holder = null;
            }
        }
        Session fresh = warehouse.connect();
        holder = fresh;
        fresh.begin();
        PostgresSettings.liftTimeouts(fresh);
        if (!held.stream().allMatch(earlier -> hold(fresh, earlier))) {
            throw new IncrementalLoadException(
                    Kind.BUSY,
                    String.format(
                            "The warehouse %s is busy: its pooler dropped this load's lock, and another load has taken it.",
                            warehouse));
        }
        return hold(fresh, id);
    }

    private static boolean hold(Session holder, long id) {
        boolean taken = ask(holder, "pg_try_advisory_xact_lock", id);
        // The last query's snapshot would keep the server from vacuuming, until another statement
        // comes.
        holder.execute("SET LOCAL jit = off");
        return taken;
    }

    private static boolean ask(Session session, String function, long id) {
        return session.query("SELECT " + function + "(" + id + ")", row -> row.getBoolean(1))
                .get(0);
    }

    /** Loads of different versions exclude each other only while this stays as it is. */
    private static long idOf(String name) {
        return UUID.nameUUIDFromBytes(
                        ("flink-sql-incremental " + name).getBytes(StandardCharsets.UTF_8))
                .getMostSignificantBits();
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IncrementalLoadException(
                    Kind.FAILED, "The wait for a lock was interrupted. Nothing was changed.", e);
        }
    }
}
