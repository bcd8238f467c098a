package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.table.data.RowData;

import java.sql.SQLException;

/** Appends rows to a table by the warehouse's fastest way in. */
interface BulkWriter {
    void write(RowData row) throws SQLException;

    /** Stores what was written. A writer that is dropped without this leaves some or none. */
    void finish() throws SQLException;
}
