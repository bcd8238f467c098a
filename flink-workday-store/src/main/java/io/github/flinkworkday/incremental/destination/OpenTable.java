package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.Optional;

/**
 * A table and the version of it that was found on opening, or after the last commit. For one
 * thread.
 */
@Internal
public interface OpenTable extends AutoCloseable {
    TableState state();

    /**
     * A place for the rows of one job. The key, if there is one, names a row that can't be stored.
     */
    Staged stage(RowType type, List<String> key);

    default Staged stage(RowType type) {
        return stage(type, List.of());
    }

    /**
     * The greatest stored value of a column, as a {@code LocalDate}, an {@code Instant} or the
     * like.
     */
    Optional<Object> greatest(String column);

    /**
     * Up to so many different combinations of values in the rows that {@link #count} counts, in
     * order, NULL first. Each column must be one of the table's, and not nested.
     */
    List<List<Object>> distinct(List<String> columns, int limit);

    /** The rows that are neither deleted nor old versions. */
    long count();

    @Override
    void close();
}
