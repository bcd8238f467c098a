package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;

/** What a whole response held, within its window. */
@Internal
public final class WindowResult implements Serializable {
    private static final long serialVersionUID = 1L;

    public final long rows;
    public final long undatedRows;

    /** The least and greatest cursor value; empty if no row had one. */
    public final Range values;

    /** Equal for responses with the same rows, in any order. */
    public final long checksum;

    public WindowResult(long rows, long undatedRows, Range values, long checksum) {
        this.rows = rows;
        this.undatedRows = undatedRows;
        this.values = values;
        this.checksum = checksum;
    }
}
