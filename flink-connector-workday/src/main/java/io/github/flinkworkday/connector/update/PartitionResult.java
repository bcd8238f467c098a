package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.util.List;

/** What an update found in one partition, or under one value of the split prompt. */
@Internal
public final class PartitionResult implements Serializable {
    private static final long serialVersionUID = 1L;

    /** One for each axis. */
    public final List<String> values;

    public final long rows;

    /** Equal for partitions whose rows differ in nothing but the partition's own columns. */
    public final long checksum;

    PartitionResult(List<String> values, long rows, long checksum) {
        this.values = values;
        this.rows = rows;
        this.checksum = checksum;
    }

    PartitionResult plus(WindowResult window) {
        return new PartitionResult(values, rows + window.rows, checksum + window.checksum);
    }
}
