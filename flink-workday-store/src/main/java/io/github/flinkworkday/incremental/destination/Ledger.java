package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.types.Row;

import java.util.List;

/**
 * A small table of the caller's own, such as a history of runs, which several processes may write.
 * Its columns are scalars, and rows hold their values by name, as {@code String}, {@code Long} or
 * {@code Instant}. It is created by its first row. For one thread at a time.
 */
@Internal
public interface Ledger extends AutoCloseable {
    /** Removes the rows within any of the scopes and adds these, all or nothing. */
    void replace(List<Scope> removed, List<Row> added);

    /**
     * Of each group of rows that agree in these columns, the one with the greatest value in
     * another.
     */
    List<Row> newest(List<String> groups, String order);

    /**
     * Shows others that whoever has this name is alive, until this ledger is closed or its process
     * ends.
     */
    void claim(String name);

    /** False too where the destination can't tell. */
    boolean isClaimed(String name);

    @Override
    void close();
}
