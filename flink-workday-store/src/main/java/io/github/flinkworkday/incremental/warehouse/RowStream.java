package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;

import java.util.List;

/**
 * The rows of a query, fetched as they are read: all of them, or a failure. Until it is closed, its
 * session serves nothing else.
 */
@Internal
public interface RowStream extends AutoCloseable {
    boolean next();

    /** The current row's values as text. An element may be null. */
    List<String> texts();

    /** Stops at once, at the price of the session, which can then only be closed. */
    void abandon();

    @Override
    void close();
}
