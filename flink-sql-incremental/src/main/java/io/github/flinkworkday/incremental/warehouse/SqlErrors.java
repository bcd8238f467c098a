package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;

import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells the failures that pass by themselves from those that need a person. */
final class SqlErrors {
    private static final Set<String> POSTGRES_BUSY = Set.of("55P03", "40001", "40P01", "53300");
    private static final Set<String> POSTGRES_GONE =
            Set.of("57P01", "57P02", "57P03", "57P05", "25P03");
    private static final String POSTGRES_REJECTED_SIGN_IN = "08004";

    /** DuckDB sets no SQLSTATE. */
    private static final Pattern DUCKDB_BUSY =
            Pattern.compile(
                    "Could not set lock|File is already open|used by another process|TransactionContext Error:.*[Cc]onflict");

    private SqlErrors() {}

    static Kind kindOf(SQLException failure) {
        String state = failure.getSQLState();
        if (state == null) {
            return DUCKDB_BUSY.matcher(String.valueOf(failure.getMessage())).find()
                    ? Kind.BUSY
                    : Kind.FAILED;
        } else if (POSTGRES_BUSY.contains(state)) {
            return Kind.BUSY;
        }
        boolean lost =
                state.startsWith("08")
                        && !state.equals(POSTGRES_REJECTED_SIGN_IN)
                        && !state.equals("08P01");
        return lost || POSTGRES_GONE.contains(state) ? Kind.UNREACHABLE : Kind.FAILED;
    }

    static IncrementalLoadException wrap(Warehouse warehouse, SQLException failure) {
        Kind kind = kindOf(failure);
        String what =
                kind == Kind.UNREACHABLE
                        ? "went away"
                        : kind == Kind.BUSY ? "is busy" : "refused the work";
        String reason = String.valueOf(failure.getMessage()).split("\\R\\s*LINE \\d", 2)[0].strip();
        return new IncrementalLoadException(
                kind, "The warehouse " + warehouse + " " + what + ": " + reason, failure);
    }
}
