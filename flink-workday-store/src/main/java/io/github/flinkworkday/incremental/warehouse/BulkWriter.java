package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

import java.sql.SQLException;

/** Appends rows to a table by the warehouse's fastest way in. */
@Internal
public interface BulkWriter {
    void write(RowData row) throws SQLException;

    /** Stores what was written. */
    void finish() throws SQLException;

    /** Frees the session of a writer that has not finished. Some of its rows may stay. */
    void discard();
}
