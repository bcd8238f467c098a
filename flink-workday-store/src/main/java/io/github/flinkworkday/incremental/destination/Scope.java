package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Some of a table's stored rows. Values are dates, instants, numbers or text, as Java's own
 * classes.
 */
@Internal
public final class Scope {
    /** The whole table. */
    public static final Scope ALL = new Scope(Kind.ALL, List.of(), null, null, false, List.of());

    /** One for each way to make a scope. */
    @Internal
    public enum Kind {
        ALL,
        BETWEEN,
        SHARING,
        AMONG,
        RANGES
    }

    public final Kind kind;
    public final List<String> columns;
    public final @Nullable Object from;
    public final @Nullable Object to;
    public final boolean includesNulls;

    /** Of {@link #ranges}, the bounds of each. */
    public final List<List<Object>> tuples;

    public final @Nullable TableName list;

    private Scope(
            Kind kind,
            List<String> columns,
            @Nullable Object from,
            @Nullable Object to,
            boolean includesNulls,
            List<List<Object>> tuples) {
        this(kind, columns, from, to, includesNulls, tuples, null);
    }

    private Scope(
            Kind kind,
            List<String> columns,
            @Nullable Object from,
            @Nullable Object to,
            boolean includesNulls,
            List<List<Object>> tuples,
            @Nullable TableName list) {
        this.list = list;
        this.kind = kind;
        this.columns = List.copyOf(columns);
        this.from = from;
        this.to = to;
        this.includesNulls = includesNulls;
        this.tuples = List.copyOf(tuples);
    }

    /** {@code from <= column <= to}; a null bound is none. */
    public static Scope between(String column, @Nullable Object from, @Nullable Object to) {
        return new Scope(Kind.BETWEEN, List.of(column), from, to, false, List.of());
    }

    /**
     * The rows whose values in these columns, NULL included, are those of a row of a warehouse's
     * scratch table.
     */
    public static Scope sharing(List<String> columns, TableName list) {
        return new Scope(Kind.SHARING, columns, null, null, false, List.of(), list);
    }

    /**
     * The rows whose values in these columns are one of the tuples, none of which has a null. A
     * guard judges the share that each tuple loses, as well as that of all together.
     */
    public static Scope among(List<String> columns, List<List<Object>> tuples) {
        return new Scope(Kind.AMONG, columns, null, null, false, tuples);
    }

    /** This range, and the rows whose column is NULL. */
    public Scope withNulls() {
        return new Scope(kind, columns, from, to, true, tuples);
    }

    /**
     * The rows of any of these scopes, which are one or more of {@link #between}, of one column.
     */
    public static Scope ranges(List<Scope> parts) {
        List<List<Object>> bounds =
                parts.stream()
                        .map(part -> Arrays.asList(part.from, part.to))
                        .collect(Collectors.toList());
        boolean nulls = parts.stream().anyMatch(part -> part.includesNulls);
        return parts.size() == 1
                ? parts.get(0)
                : new Scope(Kind.RANGES, parts.get(0).columns, null, null, nulls, bounds);
    }
}
