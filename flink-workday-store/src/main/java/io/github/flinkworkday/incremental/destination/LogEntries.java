package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.List;

/** Entries of a table's log, oldest first, under the columns that the log has. */
@Internal
public final class LogEntries {
    public final List<String> columns;

    /** Values may be null. */
    public final List<List<Object>> entries;

    public LogEntries(List<String> columns, List<List<Object>> entries) {
        this.columns = List.copyOf(columns);
        this.entries = List.copyOf(entries);
    }
}
