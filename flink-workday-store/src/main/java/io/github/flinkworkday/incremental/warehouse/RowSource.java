package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

import javax.annotation.Nullable;

/**
 * The rows of a query as Flink's values, fetched as they are read: all of them, or a failure. Its
 * session can only be closed afterwards.
 */
@Internal
public interface RowSource {
    /** Null after the last. */
    @Nullable
    RowData nextRow();

    /** Stops at once, whether or not all rows were read. */
    void abandon();
}
