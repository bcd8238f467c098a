package io.github.flinkworkday.cli.console;

import java.util.List;

/** Prints the rows of one result, in bounded memory. */
public interface ResultWriter extends AutoCloseable {
    /** Values are null, scalars, arrays, collections, maps or Flink rows, one for each column. */
    void write(List<?> values);

    /**
     * Prints all rows written so far. False if nobody reads them any more, as after {@code head}.
     */
    boolean flush();

    @Override
    default void close() {
        flush();
    }
}
