package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/**
 * Judges the deletes of each partition by itself, since one that comes back empty is a small share
 * of many.
 */
final class PartitionGuard {
    private final Session session;
    private final MergeSql sql;
    private final TableName table;
    private final List<String> columns;

    PartitionGuard(Session session, MergeSql sql, TableName table, Scope partitions) {
        this.session = session;
        this.sql = sql;
        this.table = table;
        this.columns = partitions.columns;
    }

    /** The stored rows that meet a condition on {@code t}, counted by partition. */
    Map<String, Long> stored(String condition) {
        return count(sql.target() + " t WHERE " + condition, name -> "t." + sql.column(name));
    }

    Map<String, Long> staged(String condition) {
        return count(sql.scratch() + " s WHERE " + condition, name -> "s." + quote(name));
    }

    void check(DeleteGuard guard, Map<String, Long> covered, ToLongFunction<String> gone) {
        covered.forEach(
                (partition, rows) ->
                        guard.check(
                                String.format("%s for %s", table, partition),
                                gone.applyAsLong(partition),
                                rows,
                                false));
    }

    private Map<String, Long> count(String from, UnaryOperator<String> column) {
        String values =
                columns.stream()
                        .map(name -> RowReader.asText(column.apply(name)))
                        .collect(joining(", "));
        Map<String, Long> counts = new TreeMap<>();
        session.stream(
                String.format(
                        "SELECT %s, %s FROM %s GROUP BY %1$s",
                        values, RowReader.asText("count(*)"), from),
                row ->
                        counts.put(
                                IntStream.range(0, columns.size())
                                        .mapToObj(i -> columns.get(i) + "=" + row.get(i))
                                        .collect(joining(", ")),
                                Long.parseLong(row.get(columns.size()))));
        return counts;
    }
}
