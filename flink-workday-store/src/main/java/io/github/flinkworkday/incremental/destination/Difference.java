package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.List;

/** One way in which a table differs from the rows that it was compared with. */
@Internal
public final class Difference {
    /** Which side has the row. */
    @Internal
    public enum Kind {
        /** The table lacks it. */
        MISSING,
        /** Only the table has it. */
        EXTRA,
        /** Both have its key, with other values. */
        DIFFERENT
    }

    private final Kind kind;
    private final List<String> key;
    private final List<String> columns;

    public Difference(Kind kind, List<String> key, List<String> columns) {
        this.kind = kind;
        this.key = key;
        this.columns = columns;
    }

    public Kind kind() {
        return kind;
    }

    /** The key's values as text; without a key, the whole row's. An element may be null. */
    public List<String> key() {
        return key;
    }

    /** The columns whose values differ. */
    public List<String> columns() {
        return columns;
    }

    @Override
    public String toString() {
        return kind + " " + key + (columns.isEmpty() ? "" : " in " + columns);
    }
}
