package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A schema and a table in it, exactly as spelled: never quoted, never folded. */
@Internal
public final class TableName implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final String LOG_SUFFIX = "_inc";

    /** Starts the names of this library's own tables. */
    public static final String OWN_PREFIX = "_incremental_";

    private final String schema;
    private final String name;

    private final @Nullable TableName original;

    private TableName(String schema, String name, @Nullable TableName original) {
        this.schema = schema;
        this.name = name;
        this.original = original;
    }

    public static TableName of(String schema, String name) {
        return new TableName(schema, name, null);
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
        return of(schema, otherName);
    }

    /** The table that holds this table's increment log. */
    public TableName log() {
        return new TableName(schema, name + LOG_SUFFIX, original == null ? null : original.log());
    }

    /**
     * A new name, for an empty copy that takes this table's part in a rehearsal, and in its
     * messages.
     */
    public TableName standIn() {
        return new TableName(schema, passingSibling().name, this);
    }

    /** A new name in the same schema, for a table that lasts only within a transaction. */
    public TableName passingSibling() {
        return sibling(OWN_PREFIX + UUID.randomUUID().toString().substring(0, 8));
    }

    public boolean isStandIn() {
        return original != null;
    }

    /** The table that this one stands in for, or else this one. */
    public TableName original() {
        return original == null ? this : original;
    }

    /** The same table, as the warehouse spells it. */
    public TableName spelled(String spelling) {
        return new TableName(schema, spelling, original);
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
        return schema + "." + original().name;
    }
}
