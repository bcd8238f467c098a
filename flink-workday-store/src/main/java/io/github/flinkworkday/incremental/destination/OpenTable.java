package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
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

    /**
     * Throws what a commit of these rows would, for them, for their columns or for want of rights.
     * Without rows it is cheap if the table fits already. It leaves nothing behind, except that a
     * writer may reserve a new table's name.
     *
     * @param sample the last columns may be left off, and are then NULL
     */
    void rehearse(RowType stagedType, Merge merge, Bookmark bookmark, List<RowData> sample);

    /** The rows that are neither deleted nor old versions. */
    long count();

    @Override
    void close();
}
