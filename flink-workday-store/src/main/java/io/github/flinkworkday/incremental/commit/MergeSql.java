package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.scratch.GroupList;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** The pieces of SQL that relate a scratch table, as {@code s}, to its target, as {@code t}. */
final class MergeSql {
    private final Session session;
    private final StoredTable target;
    private final ScratchTable scratch;
    private final Map<String, Column> loaded = new HashMap<>();
    private final Map<String, String> keyBounds = new HashMap<>();

    MergeSql(Session session, StoredTable target, ScratchTable scratch) {
        this.session = session;
        this.target = target;
        this.scratch = scratch;
        scratch.columns().forEach(column -> loaded.put(column.name(), column));
    }

    String target() {
        return session.sql(target.name());
    }

    String scratch() {
        return session.sql(scratch.name());
    }

    /** Conditions on {@code s} that together cover it, for statements that join whole rows. */
    List<String> portions() {
        return session.dialect().portions(session, scratch.name());
    }

    /** The stored column that a loaded one is, quoted. */
    String column(String name) {
        return quote(storedName(name));
    }

    String storedName(String name) {
        return target.requireColumn(name).name();
    }

    /** A loaded value, comparable with the stored one. */
    String incoming(String name) {
        Column stored = target.requireColumn(name);
        Column given = loadedColumn(name);
        Optional<LogicalType> common = commonNestedType(name);
        String value =
                common.map(
                                type ->
                                        session.dialect()
                                                .convert("s." + quote(name), given.type(), type))
                        .orElse("s." + quote(name));
        // A cast of a scalar could cut or round, where an assignment refuses or need not.
        boolean needsCast =
                stored.isOpaque()
                        || (common.filter(type -> Widening.holds(stored.type(), type)).isPresent()
                                && !stored.nativeType().equals(given.nativeType()));
        return needsCast ? "CAST(" + value + " AS " + stored.nativeType() + ")" : value;
    }

    String incoming(List<String> names) {
        return names.stream().map(this::incoming).collect(joining(", "));
    }

    /** A value of a loaded column, or of the stored one by that name, in Flink's order. */
    String ordered(String expression, String name) {
        Optional<Column> stored = target.column(name);
        if (stored.isPresent() && stored.get().isOpaque()) {
            return session.dialect().ordered(RowReader.asText(expression), stored.get().type());
        }
        return session.dialect()
                .ordered(expression, stored.orElseGet(() -> loadedColumn(name)).type());
    }

    /** Whether {@code t} is a row of the table as it is now: not deleted, not an old version. */
    String live() {
        return target.live();
    }

    /**
     * Whether {@code s} and {@code t} have one key. An indexed column is compared as it is, so that
     * the index is used.
     */
    String sameKey(List<String> key) {
        boolean indexed = session.dialect().usesIndexes();
        return key.stream()
                .map(
                        name ->
                                (indexed ? "t." + column(name) : stored(name))
                                        + " = "
                                        + incoming(name))
                .collect(joining(" AND "));
    }

    /** Whether {@code t} is in the scope; never NULL. */
    String within(Scope scope) {
        return scope.list == null
                ? ScopeSql.of(scope, target, session.dialect())
                : new GroupList(session, scope.list, scope.columns).includes(target::requireColumn);
    }

    /**
     * Without an index, naming the range of the loaded keys lets the warehouse skip the blocks of
     * {@code t} outside it. Empty, or conditions that each begin with AND.
     */
    String nearLoadedKeys(List<String> key) {
        return session.dialect().usesIndexes()
                ? ""
                : key.stream()
                        .map(name -> keyBounds.computeIfAbsent(name, this::bounds))
                        .collect(joining());
    }

    private String bounds(String name) {
        Column column = loadedColumn(name);
        if (!Values.isOrdered(column.type()) || target.requireColumn(name).isOpaque()) {
            return "";
        }
        List<String> extremes =
                session.texts(
                                String.format(
                                        "SELECT %s, %s FROM %s",
                                        RowReader.asText("min(" + quote(name) + ")"),
                                        RowReader.asText("max(" + quote(name) + ")"),
                                        scratch()))
                        .get(0);
        Object least = RowReader.value(extremes.get(0), column.type());
        Object greatest = RowReader.value(extremes.get(1), column.type());
        if (least == null || !Sql.canCarry(least + " " + greatest)) {
            return "";
        }
        return String.format(
                " AND %s BETWEEN %s AND %s",
                ordered("t." + column(name), name), literal(least), literal(greatest));
    }

    /** Whether {@code s} and {@code t} differ in one of the columns. */
    String differs(List<String> names) {
        return names.isEmpty()
                ? "FALSE"
                : names.stream().map(this::differs).collect(joining(" OR ", "(", ")"));
    }

    String differs(String name) {
        // Not every type that Flink lacks has an equality.
        boolean opaque = target.requireColumn(name).isOpaque();
        return String.format(
                "(%s IS DISTINCT FROM %s)",
                opaque ? RowReader.asText("t." + column(name)) : stored(name),
                opaque ? RowReader.asText(incoming(name)) : incoming(name));
    }

    /** Whether {@code s} is not before {@code t} in the order of the columns, NULL being least. */
    String notBefore(List<String> names) {
        String condition = "TRUE";
        for (int i = names.size() - 1; i >= 0; i--) {
            String name = names.get(i);
            String s = ordered("s." + quote(name), name);
            String t = ordered("t." + column(name), name);
            condition =
                    String.format(
                            "(%1$s > %2$s OR (%1$s IS NOT NULL AND %2$s IS NULL) OR (%1$s IS NOT DISTINCT FROM %2$s AND %3$s))",
                            s, t, condition);
        }
        return condition;
    }

    /**
     * The rows of either side that the other lacks, as multisets over the columns. Gives {@code
     * is_stored}, {@code row_id} and the values as {@code c0}, {@code c1} and so on.
     */
    String unmatchedRows(List<String> names, String storedWhere, String loadedWhere) {
        String rowId = session.dialect().rowId();
        List<String> aliases =
                IntStream.range(0, names.size())
                        .mapToObj(i -> "c" + i)
                        .collect(Collectors.toList());
        String values = String.join(", ", aliases);
        String storedRows =
                String.format(
                        "SELECT TRUE, t.%s, %s FROM %s t WHERE %s",
                        rowId,
                        names.stream().map(this::stored).collect(joining(", ")),
                        target(),
                        storedWhere);
        String loadedRows =
                String.format(
                        "SELECT FALSE, s.%s, %s FROM %s s WHERE %s",
                        rowId, incoming(names), scratch(), loadedWhere);
        return String.format(
                "SELECT is_stored, row_id, %1$s FROM (SELECT *,"
                        + " row_number() OVER (PARTITION BY %1$s, is_stored) AS nth,"
                        + " count(*) FILTER (WHERE is_stored) OVER same AS stored_copies,"
                        + " count(*) FILTER (WHERE NOT is_stored) OVER same AS loaded_copies"
                        + " FROM (%2$s UNION ALL %3$s) AS sides (is_stored, row_id, %1$s)"
                        + " WINDOW same AS (PARTITION BY %1$s)) AS counted"
                        + " WHERE nth > CASE WHEN is_stored THEN loaded_copies ELSE stored_copies END",
                values, storedRows, loadedRows);
    }

    /** Whether a flag of {@code s} is TRUE; never, if there is no such flag. */
    static String flagged(@Nullable String flag) {
        return flag == null ? "FALSE" : "COALESCE(s." + quote(flag) + ", FALSE)";
    }

    /** A value of {@code t} that compares exactly, even if its column's collation ignores case. */
    private String stored(String name) {
        Column column = target.requireColumn(name);
        String value = "t." + column(name);
        return commonNestedType(name)
                .map(type -> session.dialect().convert(value, column.type(), type))
                .orElse(
                        column.isOpaque()
                                ? value
                                : session.dialect().ordered(value, column.type()));
    }

    /** In a merge it is the stored type. A comparison may meet fields that the table lacks. */
    private Optional<LogicalType> commonNestedType(String name) {
        Column stored = target.requireColumn(name);
        return stored.isNested()
                ? Widening.common(stored.type(), loadedColumn(name).type())
                : Optional.empty();
    }

    private Column loadedColumn(String name) {
        Column column = loaded.get(name);
        return column != null ? column : scratch.column(name);
    }

    /** Whether {@code s} is a row for the table, and not one that only keeps or deletes another. */
    static String isLoaded(Merge merge) {
        return "NOT "
                + flagged(merge.roles.aliveOnlyFlag)
                + " AND NOT "
                + flagged(merge.roles.deleteFlag);
    }

    /** Whether a staged row deletes {@code t}, in a table without a key. */
    String isRejected(Merge merge) {
        List<String> reasons = merge.roles.deleteReasons;
        if (reasons.isEmpty() || reasons.stream().anyMatch(name -> target.column(name).isEmpty())) {
            return "FALSE";
        }
        return String.format(
                "EXISTS (SELECT 1 FROM %s s WHERE %s AND %s = %s)",
                scratch(),
                flagged(merge.roles.deleteFlag),
                RemovedRows.content("s.", reasons.stream()),
                RemovedRows.content("t.", reasons.stream().map(this::storedName)));
    }
}
