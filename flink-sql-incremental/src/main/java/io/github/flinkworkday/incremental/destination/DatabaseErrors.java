package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.sql.SQLException;

/**
 * Judges a driver's exception for callers that know no JDBC, as when it comes from a user's own
 * sink.
 */
@Internal
public final class DatabaseErrors {
    private DatabaseErrors() {}

    public static boolean isOne(Throwable failure) {
        return failure instanceof SQLException;
    }

    public static boolean isTransient(Throwable failure) {
        return isOne(failure)
                && String.valueOf(((SQLException) failure).getSQLState())
                        .matches("08(?!004|P01).*|40.*|53300|57P0[123]");
    }
}
