package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** A scope as a condition on {@code t} that is true or false, never NULL. */
@Internal
public final class ScopeSql {
    private ScopeSql() {}

    /** Not for a scope that a scratch table lists: {@code MergeSql.within} knows those. */
    public static String of(Scope scope, StoredTable table, Dialect dialect) {
        List<Column> columns =
                scope.columns.stream().map(table::requireColumn).collect(Collectors.toList());
        switch (scope.kind) {
            case ALL:
                return "TRUE";
            case BETWEEN:
                return between(scope, columns.get(0), dialect);
            case RANGES:
                return scope.tuples.stream()
                        .map(
                                bounds ->
                                        Scope.between(
                                                scope.columns.get(0), bounds.get(0), bounds.get(1)))
                        .map(
                                range ->
                                        between(
                                                scope.includesNulls ? range.withNulls() : range,
                                                columns.get(0),
                                                dialect))
                        .collect(joining(" OR ", "(", ")"));
            case AMONG:
                return scope.tuples.isEmpty() ? "FALSE" : among(scope, columns);
            default:
                throw new IllegalArgumentException("This scope needs staged rows: " + scope.kind);
        }
    }

    private static String between(Scope scope, Column column, Dialect dialect) {
        String plain = "t." + quote(column.name());
        String value =
                dialect.ordered(column.isOpaque() ? RowReader.asText(plain) : plain, column.type());
        StringJoiner range = new StringJoiner(" AND ").add(plain + " IS NOT NULL");
        if (scope.from != null) {
            range.add(value + " >= " + literal(scope.from));
        }
        if (scope.to != null) {
            range.add(value + " <= " + literal(scope.to));
        }
        return scope.includesNulls
                ? String.format("(%s OR %s IS NULL)", range, plain)
                : "(" + range + ")";
    }

    /** Each column's own list of values lets the warehouse use an index, or skip blocks. */
    private static String among(Scope scope, List<Column> columns) {
        List<String> names =
                columns.stream()
                        .map(column -> "t." + quote(column.name()))
                        .collect(Collectors.toList());
        StringJoiner all = new StringJoiner(" AND ", "(", ")");
        for (int i = 0; i < names.size(); i++) {
            int position = i;
            String values =
                    Sql.tuple(scope.tuples.stream().map(tuple -> tuple.get(position)).distinct());
            all.add(String.format("%s IS NOT NULL AND %1$s IN %s", names.get(i), values));
        }
        if (names.size() > 1) {
            String tuples =
                    scope.tuples.stream().map(List::stream).map(Sql::tuple).collect(joining(", "));
            all.add(String.format("(%s) IN (VALUES %s)", String.join(", ", names), tuples));
        }
        return all.toString();
    }
}
