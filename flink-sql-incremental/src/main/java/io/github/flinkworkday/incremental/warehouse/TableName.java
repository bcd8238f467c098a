package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A schema and a table in it, exactly as spelled: never quoted, never folded. */
@Internal
public final class TableName implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String schema;
    private final String name;

    private TableName(String schema, String name) {
        this.schema = schema;
        this.name = name;
    }

    public static TableName of(String schema, String name) {
        return new TableName(schema, name);
    }

    /** Reads {@code name} or {@code schema.name}; a part may be in backticks or double quotes. */
    public static TableName parse(String text, String defaultSchema) {
        List<String> parts = Identifiers.split(text, '.');
        if (parts.size() > 2) {
            throw invalid(
                    "'%s' is not a table name. Write name or schema.name, with backticks around a part that has a dot.",
                    text);
        }
        return parts.size() == 1 ? of(defaultSchema, parts.get(0)) : of(parts.get(0), parts.get(1));
    }

    public String schema() {
        return schema;
    }

    public String name() {
        return name;
    }

    /** Another table of the same schema. */
    public TableName sibling(String otherName) {
        return new TableName(schema, otherName);
    }

    /** The table that holds this table's increment log. */
    public TableName log() {
        return sibling(name + Tables.LOG_SUFFIX);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName
                && schema.equals(((TableName) other).schema)
                && name.equals(((TableName) other).name);
    }

    @Override
    public int hashCode() {
        return Objects.hash(schema, name);
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
