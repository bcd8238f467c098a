package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** What a table is, and where its bookmark stands. */
@Internal
public final class TableState {
    /** Of a table that does not exist. */
    public static final TableState NONE =
            new TableState(Set.of(), Map.of(), Set.of(), null, Map.of());

    /** Something that is true of a table or not. */
    @Internal
    public enum Trait {
        EXISTS,
        HAS_ROWS,
        KEEPS_HISTORY,
        MARKS_DELETES,
        /** The last commit left rows, and someone else has removed them all. */
        WAS_EMPTIED,
        /** The newest entry of its log is a person's, and says to start over. */
        WAS_RESET,
        /** It is the target of a load in Flink SQL. */
        LOADED_BY_SQL
    }

    private final Set<Trait> traits;
    private final Map<String, LogicalType> loadedColumns;
    private final Set<String> otherColumns;
    private final @Nullable Object mark;
    private final Map<String, String> properties;

    public TableState(
            Set<Trait> traits,
            Map<String, LogicalType> loadedColumns,
            Set<String> otherColumns,
            @Nullable Object mark,
            Map<String, String> properties) {
        this.traits = Set.copyOf(traits);
        this.loadedColumns = Collections.unmodifiableMap(new LinkedHashMap<>(loadedColumns));
        this.otherColumns = Set.copyOf(otherColumns);
        this.mark = mark;
        this.properties = Map.copyOf(properties);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** The columns that staged rows have brought, in the table's order, all nullable. */
    public Map<String, LogicalType> loadedColumns() {
        return loadedColumns;
    }

    /** Those that a person added. */
    public Set<String> otherColumns() {
        return otherColumns;
    }

    public @Nullable Object mark() {
        return mark;
    }

    public Map<String, String> properties() {
        return properties;
    }
}
