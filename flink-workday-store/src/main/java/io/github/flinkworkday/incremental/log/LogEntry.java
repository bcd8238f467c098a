package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.destination.Dataflow;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/** A row of an increment log. A person may have written it, so any part may be missing. */
@Internal
public final class LogEntry {
    private final Map<String, Object> fields;

    LogEntry(Map<String, Object> fields) {
        this.fields = fields;
    }

    public long id() {
        return (Long) requireNonNull(fields.get(IncrementLog.ID));
    }

    public @Nullable String dataflow() {
        return (String) fields.get(IncrementLog.DATAFLOW);
    }

    public @Nullable String dataflowSet() {
        return (String) fields.get(IncrementLog.DATAFLOW_SET);
    }

    /** The mark that this row sets. */
    public @Nullable Object value() {
        return fields.get(IncrementLog.VALUE);
    }

    /** Any column, by its name in {@link IncrementLog#columns}. */
    public @Nullable Object get(String column) {
        return fields.get(column);
    }

    /** Whether a load wrote this row, and not a person. */
    public boolean isOfALoad() {
        return Set.of("load", "full-refresh").contains(String.valueOf(get(LogTable.ORIGIN)));
    }

    /** Whether a person has moved the mark with this row. */
    public boolean isOfAPerson() {
        return !isOfALoad() && !"start".equals(get(LogTable.ORIGIN));
    }

    /** Whether a load has read the source up to its mark, and found rows. */
    public boolean endsAtARow() {
        return isOfALoad() && get(LogTable.RANGE_TO) != null;
    }

    /** Whether the table was filled from the start, whatever the marks before. */
    public boolean startsOver() {
        return value() == null || "full-refresh".equals(get(LogTable.ORIGIN));
    }

    /** A row that names no dataflow, or no set, holds for all of them. */
    public boolean holdsFor(Dataflow flow) {
        return (dataflow() == null || flow.name().equals(dataflow()))
                && (dataflowSet() == null || flow.set().equals(dataflowSet()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LogEntry && fields.equals(((LogEntry) other).fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    @Override
    public String toString() {
        return fields.toString();
    }
}
