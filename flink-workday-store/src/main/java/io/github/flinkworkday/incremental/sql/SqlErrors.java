package io.github.flinkworkday.incremental.sql;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.annotation.Internal;

import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the failures that pass by themselves from those that need a person. */
@Internal
public final class SqlErrors {
    /** A lock that was not granted, a transaction that lost to another, or too many clients. */
    private static final Pattern BUSY = Pattern.compile("55P03|40(?!002)...|53300");

    /** A lost connection, or a server that is going down, coming up, or ends idle sessions. */
    private static final Pattern GONE = Pattern.compile("08(?!004|P01)...|57P0[1235]|25P0[34]");

    /** A standby, as the server is for a while during a failover. */
    private static final String READ_ONLY = "25006";

    /** PgBouncer gives every failure of its own this state, also a wrong password. */
    private static final String POOLER = "08P01";

    private static final Pattern POOL_IS_FULL =
            Pattern.compile("query_wait_timeout|no more connections allowed");
    private static final Pattern POOL_LOST_SERVER =
            Pattern.compile(
                    "_timeout|idle transaction timeout|conn crashed|cannot connect to server|login has been failing|connect failed|shutting down");

    private static final String NOT_IN_ENCODING = "22P05";

    /** DuckDB sets no SQLSTATE. */
    private static final Pattern DUCKDB_BUSY =
            Pattern.compile(
                    "Could not set lock|File is already open|used by another process|TransactionContext Error:.*[Cc]onflict");

    private static final Pattern DUCKDB_OUT_OF_MEMORY =
            Pattern.compile(
                    "(?:failed to pin|(?:failed to|could not) allocate) [^(]*\\([^/]*/([^)]*) used\\)");

    private SqlErrors() {}

    /** Whether the same work may succeed later, without anyone's help. */
    public static boolean isTransient(SQLException failure) {
        return kindOf(failure).isTransient();
    }

    public static Kind kindOf(SQLException failure) {
        String state = failure.getSQLState();
        String message = String.valueOf(failure.getMessage());
        if (state == null) {
            return DUCKDB_BUSY.matcher(message).find() ? Kind.BUSY : Kind.FAILED;
        } else if (BUSY.matcher(state).matches()
                || (state.equals(POOLER) && POOL_IS_FULL.matcher(message).find())) {
            return Kind.BUSY;
        }
        boolean gone =
                GONE.matcher(state).matches()
                        || state.equals(READ_ONLY)
                        || (state.equals(POOLER) && POOL_LOST_SERVER.matcher(message).find());
        return gone ? Kind.UNREACHABLE : Kind.FAILED;
    }

    public static IncrementalLoadException wrap(Object warehouse, SQLException failure) {
        String reason = String.valueOf(failure.getMessage()).split("\\R\\s*LINE \\d", 2)[0].strip();
        Matcher memory = DUCKDB_OUT_OF_MEMORY.matcher(reason);
        if (failure.getSQLState() == null && memory.find()) {
            return new IncrementalLoadException(
                            Kind.FAILED,
                            String.format(
                                    "DuckDB needs more than its %s of memory for this work in %s.",
                                    memory.group(1), warehouse),
                            failure)
                    .withRemedy(Remedy.MORE_MEMORY);
        }
        Kind kind = kindOf(failure);
        String what =
                READ_ONLY.equals(failure.getSQLState())
                        ? "is read-only, as during a failover"
                        : kind == Kind.UNREACHABLE
                                ? "went away"
                                : kind == Kind.BUSY ? "is busy" : "refused the work";
        IncrementalLoadException wrapped =
                new IncrementalLoadException(
                        kind, "The warehouse " + warehouse + " " + what + ": " + reason, failure);
        return NOT_IN_ENCODING.equals(failure.getSQLState())
                ? wrapped.reworded(wrapped.getProblem() + ".", failure).withRemedy(Remedy.USE_UTF8)
                : wrapped;
    }
}
