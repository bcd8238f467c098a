package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

import java.util.List;
import java.util.Optional;

/**
 * Reads the tables of a {@link Destination} that answers no SQL itself. It creates nothing, and is
 * safe for several threads. Every failure is an {@code IncrementalLoadException}.
 */
@Internal
public interface TableReader {
    List<String> schemas();

    /** The tables of one of the {@link #schemas}, whoever wrote them. */
    List<String> tablesIn(String schema);

    /** Empty if there is no such table. */
    Optional<RowType> columns(TableName table);

    /** Some of the {@link #columns} of every row, all from the version that is the newest now. */
    CloseableIterator<RowData> rows(TableName table, RowType columns);
}
