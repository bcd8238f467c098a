package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.warehouse.Sql;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.warehouse.Sql.literal;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;

/** The stored rows that a load has covered, and so can speak for. */
@Internal
public final class Scope {
    /** The whole table. */
    public static final Scope ALL = new Scope(null, null, null, false, false);

    private List<String> tupleColumns = List.of();
    private List<List<Object>> tuples = List.of();

    private final @Nullable String column;
    private final @Nullable Object from;
    private final @Nullable Object to;
    private final boolean includesNulls;
    private final boolean byGroup;

    private Scope(
            @Nullable String column,
            @Nullable Object from,
            @Nullable Object to,
            boolean includesNulls,
            boolean byGroup) {
        this.column = column;
        this.from = from;
        this.to = to;
        this.includesNulls = includesNulls;
        this.byGroup = byGroup;
    }

    /** {@code from <= column <= to}; a null bound is none. Values as in {@code Values}. */
    public static Scope between(String column, @Nullable Object from, @Nullable Object to) {
        return new Scope(column, from, to, false, false);
    }

    /** The rows that have a value in this column which some row of the load has too. */
    public static Scope sharing(String column) {
        return new Scope(column, null, null, false, true);
    }

    /** This range, and the rows whose column is NULL. */
    public Scope withNulls() {
        return new Scope(column, from, to, true, byGroup);
    }

    /** The rows whose values in these columns are one of the tuples, none of which has a null. */
    public static Scope among(List<String> columns, List<List<Object>> tuples) {
        Scope scope = new Scope(null, null, null, false, false);
        scope.tupleColumns = List.copyOf(columns);
        scope.tuples = List.copyOf(tuples);
        return scope;
    }

    /** The same condition for a table whose columns are spelled as here, and hold no text range. */
    String plainSql() {
        if (!tupleColumns.isEmpty()) {
            return tuples.isEmpty()
                    ? "FALSE"
                    : String.format(
                            "(%s) IN (%s)",
                            Sql.quoteAll(tupleColumns),
                            tuples.stream()
                                    .map(
                                            tuple ->
                                                    tuple.stream()
                                                            .map(Sql::literal)
                                                            .collect(
                                                                    Collectors.joining(
                                                                            ", ", "(", ")")))
                                    .collect(Collectors.joining(", ")));
        }
        return column == null
                ? "TRUE"
                : quote(column)
                        + " IS NOT NULL"
                        + (from == null ? "" : " AND " + quote(column) + " >= " + literal(from))
                        + (to == null ? "" : " AND " + quote(column) + " <= " + literal(to));
    }

    /** The column whose range is meant, if one is. */
    Optional<String> rangeColumn() {
        return byGroup ? Optional.empty() : Optional.ofNullable(column);
    }

    /** True or false, never NULL, for the rows of {@code alias}. */
    String sql(MergeSql sql, String alias) {
        if (column == null) {
            return "TRUE";
        }
        String plain = alias + "." + sql.column(column);
        if (byGroup) {
            return "("
                    + plain
                    + " IN (SELECT "
                    + quote(column)
                    + " FROM "
                    + sql.scratch()
                    + ")"
                    + sql.nearLoadedKeys(List.of(column))
                    + ")";
        }
        String value = sql.ordered(plain, column);
        String range =
                plain
                        + " IS NOT NULL"
                        + (from == null ? "" : " AND " + value + " >= " + literal(from))
                        + (to == null ? "" : " AND " + value + " <= " + literal(to));
        return "(" + range + (includesNulls ? " OR " + plain + " IS NULL" : "") + ")";
    }
}
