package io.github.flinkworkday.incremental.sql;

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
        return isOne(failure) && SqlErrors.isTransient((SQLException) failure);
    }
}
