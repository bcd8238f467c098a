package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

/**
 * A Parquet file of a table.
 *
 * @param deleted the positions of the rows that other engines have marked as deleted
 */
@Internal
public record StoredFile(String location, long bytes, long rows, long[] deleted) {
    public long liveRows() {
        return rows - deleted.length;
    }
}
