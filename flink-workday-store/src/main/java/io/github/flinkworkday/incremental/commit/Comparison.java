package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** Compares the rows of a scratch table with a table's live rows. It takes no lock. */
@Internal
public final class Comparison {
    private Comparison() {}

    /**
     * For a scratch table that has one row for each key. Returns how many of those delete theirs.
     */
    static long compareWinners(
            Session session,
            TableName table,
            ScratchTable scratch,
            Merge merge,
            Scope scope,
            Consumer<Difference> differences) {
        StoredTable target = session.tables().require(table).seenBy(scratch.loadedNames(merge));
        long deletes = 0;
        if (merge.roles.deleteFlag != null) {
            // The table should not have such a key, so it is extra if it does.
            deletes =
                    session.execute(
                            "DELETE FROM "
                                    + session.sql(scratch.name())
                                    + " s WHERE "
                                    + MergeSql.flagged(merge.roles.deleteFlag));
        }
        List<String> shared = new ArrayList<>();
        List<String> lacking = new ArrayList<>();
        for (Column column : scratch.loadedColumns(merge)) {
            Optional<Column> stored = target.column(column.name());
            if (stored.isPresent()
                    && Widening.common(stored.get().type(), column.type()).isEmpty()) {
                throw new IncrementalLoadException(
                                IncrementalLoadException.Kind.SCHEMA_CHANGED,
                                String.format(
                                        Locale.ROOT,
                                        "Column '%s' of %s has type %s, and cannot be compared with %s.",
                                        column.name(),
                                        table,
                                        stored.get().type(),
                                        column.type()))
                        .withRemedy(Remedy.FULL_REFRESH)
                        .withColumn(column.name());
            }
            (stored.isPresent() ? shared : lacking).add(column.name());
        }
        MergeSql sql = new MergeSql(session, target, scratch);
        String isLoaded = "NOT " + MergeSql.flagged(merge.roles.aliveOnlyFlag);
        String covered = sql.live() + " AND " + sql.within(scope);
        String isSpared = merge.removal.spared == null ? "FALSE" : sql.within(merge.removal.spared);
        if (merge.key().isEmpty()) {
            lacking.forEach(target::requireColumn);
            String values =
                    IntStream.range(0, shared.size())
                            .mapToObj(i -> RowReader.asText("c" + i))
                            .collect(joining(", "));
            session.stream(
                    String.format(
                            "SELECT %s, is_stored FROM (%s) AS unmatched WHERE NOT is_stored OR row_id NOT IN (SELECT t.%s FROM %s t WHERE %s)",
                            values,
                            sql.unmatchedRows(shared, covered, isLoaded),
                            session.dialect().rowId(),
                            sql.target(),
                            isSpared),
                    row ->
                            differences.accept(
                                    new Difference(
                                            isTrue(row.get(shared.size()))
                                                    ? Difference.Kind.EXTRA
                                                    : Difference.Kind.MISSING,
                                            row.subList(0, shared.size()),
                                            List.of())));
        } else {
            compareKeys(session, sql, merge, covered + " AND NOT " + isSpared, differences);
            compareValues(session, sql, merge, shared, lacking, differences);
        }
        return deletes;
    }

    private static void compareKeys(
            Session session,
            MergeSql sql,
            Merge merge,
            String covered,
            Consumer<Difference> differences) {
        String isLoaded = "NOT " + MergeSql.flagged(merge.roles.aliveOnlyFlag);
        String sameKey = sql.sameKey(merge.key());
        session.stream(
                String.format(
                        "%s FROM %s s WHERE %s AND NOT EXISTS (SELECT 1 FROM %s t WHERE %s AND %s)%s",
                        keys("s.", merge.key()),
                        sql.scratch(),
                        isLoaded,
                        sql.target(),
                        sameKey,
                        sql.live(),
                        byKey("s.", merge.key())),
                key -> differences.accept(new Difference(Difference.Kind.MISSING, key, List.of())));
        List<String> storedKey =
                merge.key().stream().map(sql::storedName).collect(Collectors.toList());
        session.stream(
                String.format(
                        "%s FROM %s t WHERE %s AND NOT EXISTS (SELECT 1 FROM %s s WHERE %s)%s",
                        keys("t.", storedKey),
                        sql.target(),
                        covered,
                        sql.scratch(),
                        sameKey,
                        byKey("t.", storedKey)),
                key -> differences.accept(new Difference(Difference.Kind.EXTRA, key, List.of())));
    }

    private static void compareValues(
            Session session,
            MergeSql sql,
            Merge merge,
            List<String> shared,
            List<String> lacking,
            Consumer<Difference> differences) {
        String isLoaded = "NOT " + MergeSql.flagged(merge.roles.aliveOnlyFlag);
        String sameKey = sql.sameKey(merge.key());
        Map<String, String> tests = new LinkedHashMap<>();
        shared.forEach(name -> tests.put(name, sql.differs(name)));
        lacking.forEach(name -> tests.put(name, "(s." + quote(name) + " IS NOT NULL)"));
        String query =
                String.format(
                        "%s, %s FROM %s s JOIN %s t ON %s WHERE %s AND %s AND %s AND (%s)",
                        keys("s.", merge.key()),
                        String.join(", ", tests.values()),
                        sql.scratch(),
                        sql.target(),
                        sameKey,
                        isLoaded,
                        sql.live(),
                        merge.replacement.replaceable == null
                                ? "TRUE"
                                : sql.within(merge.replacement.replaceable),
                        String.join(" OR ", tests.values()));
        for (String portion : sql.portions()) {
            session.stream(
                    query + " AND " + portion + byKey("s.", merge.key()),
                    row -> differences.accept(different(row, merge.key().size(), tests.keySet())));
        }
    }

    private static Difference different(List<String> row, int keySize, Set<String> tested) {
        List<String> columns = new ArrayList<>();
        int index = keySize;
        for (String name : tested) {
            if (isTrue(row.get(index++))) {
                columns.add(name);
            }
        }
        return new Difference(Difference.Kind.DIFFERENT, row.subList(0, keySize), columns);
    }

    private static String keys(String prefix, List<String> key) {
        return key.stream()
                .map(name -> RowReader.asText(prefix + quote(name)))
                .collect(joining(", ", "SELECT ", ""));
    }

    private static String byKey(String prefix, List<String> key) {
        return " ORDER BY " + quoteAll(prefix, key);
    }

    private static boolean isTrue(String text) {
        return text.startsWith("t");
    }
}
