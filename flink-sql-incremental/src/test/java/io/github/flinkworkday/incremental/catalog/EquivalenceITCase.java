package io.github.flinkworkday.incremental.catalog;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Random changes, loaded in random steps, equal one full load as worked out here in Java. Run with
 * {@code -Dseeds=N} to play more histories.
 */
@Tag("thorough")
class EquivalenceITCase extends SqlTestBase {
    private static final int STEPS = 6;
    private static final int KEYS = 12;
    private static final LocalDate FIRST_DAY = LocalDate.of(2026, 3, 1);

    private Random random;

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("seeds", 1));
    }

    private void seed(int seed) {
        random = new Random(seed * 7919L + engine.ordinal());
    }

    /** Changes the sources and loads, with empty loads and rewinds between, checking every step. */
    private void play(
            Runnable change,
            Supplier<String> earlierMark,
            String query,
            Supplier<Collection<String>> expected) {
        int empty = random.nextInt(STEPS);
        int rewound = 1 + random.nextInt(STEPS - 1);
        for (int step = 0; step < STEPS; step++) {
            for (int i = step == empty ? 0 : 1 + random.nextInt(20); i > 0; i--) {
                change.run();
            }
            if (step == rewound && earlierMark != null) {
                db.execute(
                        "INSERT INTO t_inc (increment_value) SELECT min(increment_value) FROM ("
                                + earlierMark.get()
                                + ") AS marks HAVING count(increment_value) = count(*)");
            }
            load("t");
            assertThat(db.rows(query))
                    .as("step %d", step)
                    .containsExactlyInAnyOrderElementsOf(expected.get());
        }
    }

    /** Every dataflow's marks up to some earlier load, of which the least is behind them all. */
    private String someMarks() {
        return "SELECT increment_value FROM t_inc WHERE origin = 'load' AND (id % 3 = "
                + random.nextInt(3)
                + " OR id > (SELECT max(id) - 3 FROM t_inc))";
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aStageWithTiedAndBackDatedRows(int seed) {
        seed(seed);
        db.execute("CREATE TABLE src (id int, v int, c date)");
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c', 'load.lookback' = '2 d')");
        Map<Integer, String> rows = new HashMap<>();
        AtomicInteger today = new AtomicInteger();

        play(
                () -> {
                    int id = random.nextInt(KEYS);
                    int value = random.nextInt(3);
                    LocalDate day =
                            FIRST_DAY.plusDays(
                                    today.addAndGet(random.nextInt(6) / 5) - random.nextInt(3));
                    db.execute(
                            "DELETE FROM src WHERE id = %d; INSERT INTO src VALUES (%d, %d, '%s')"
                                    .formatted(id, id, value, day));
                    rows.put(id, id + "|" + value + "|" + day);
                },
                this::someMarks,
                "SELECT id, v, increment_value FROM t",
                rows::values);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aFactOverAFeedOfVersionsAndDeletes(int seed) {
        seed(seed);
        db.execute("CREATE TABLE src (id int, v int, c bigint)");
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c', 'load.delete-when' = 'v = 0')");
        Map<Integer, String> rows = new HashMap<>();
        AtomicInteger sequence = new AtomicInteger(-20);

        play(
                () -> {
                    int id = random.nextInt(KEYS);
                    int value = random.nextInt(4);
                    db.execute(
                            "INSERT INTO src VALUES (%d, %d, %d)"
                                    .formatted(id, value, sequence.incrementAndGet()));
                    rows.compute(id, (key, old) -> value == 0 ? null : id + "|" + value);
                },
                this::someMarks,
                "SELECT id, v FROM t",
                rows::values);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aFactWithoutAKeyFromTwoSetsWithTextCursors(int seed) {
        seed(seed);
        db.execute("CREATE TABLE s0 (v int, c text); CREATE TABLE s1 (v int, c text)");
        sql(
                "CREATE TABLE t (v INT) WITH ('load.kind' = 'fact', 'load.cursor' = 'c', 'dataflow.f.a.from' = 's0', 'dataflow.f.b.from' = 's1')");
        List<String> rows = new ArrayList<>();
        AtomicInteger sequence = new AtomicInteger();

        play(
                () -> {
                    int value = random.nextInt(3);
                    // Rising by code point, across letter cases and lengths; some rows come as
                    // twins.
                    String cursor =
                            (char) ('A' + sequence.incrementAndGet() / 3)
                                    + " ".repeat(sequence.get() % 3);
                    int copies = 1 + random.nextInt(2);
                    db.execute(
                            "INSERT INTO s%d SELECT %d, '%s' FROM generate_series(1, %d)"
                                    .formatted(random.nextInt(2), value, cursor, copies));
                    rows.addAll(Collections.nCopies(copies, String.valueOf(value)));
                },
                null,
                "SELECT v FROM t",
                () -> rows);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aPitWithLateHubKeysAndSatellitesAtTheirOwnSpeeds(int seed) {
        seed(seed);
        db.execute(
                "CREATE TABLE hub (k int, ts date); CREATE TABLE s0 (k int, ts date); CREATE TABLE s1 (k int, ts date)");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'pit', 'pit.hub' = 'hub', 'pit.key' = 'k', 'pit.satellites' = 's0;s1', 'pit.time' = 'ts')");
        Vault vault = new Vault();
        int[] days = new int[3];

        play(
                () -> {
                    int source = random.nextInt(3);
                    int key = random.nextInt(KEYS / 2);
                    days[source] += random.nextInt(source + 2);
                    LocalDate day = FIRST_DAY.plusDays(days[source]);
                    if (source == 2 ? vault.hub.add(key) : vault.versions(source, key).add(day)) {
                        db.execute(
                                "INSERT INTO %s VALUES (%d, '%s')"
                                        .formatted(source == 2 ? "hub" : "s" + source, key, day));
                    }
                },
                this::someMarks,
                "SELECT k, pit_time, s0_time, s1_time FROM t",
                vault::pit);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aBusinessPitWithBackDatedAndCorrectedVersions(int seed) {
        seed(seed);
        db.execute(
                "CREATE TABLE hub (k int, n int); CREATE TABLE s0 (k int, d date, n int); CREATE TABLE entries (k int, d date, n int, draft boolean)");
        sql(
                """
            CREATE VIEW s1 AS SELECT k, d, n FROM entries WHERE NOT draft;
            CREATE TABLE t WITH ('load.kind' = 'business-pit', 'pit.hub' = 'hub', 'pit.key' = 'k', 'pit.satellites' = 's0;s1', 'pit.time' = 'd', 'load.cursor' = 'n');""");
        Vault vault = new Vault();
        AtomicInteger sequence = new AtomicInteger();

        play(
                () -> {
                    int source = random.nextInt(3);
                    int key = random.nextInt(KEYS / 3);
                    int n = sequence.incrementAndGet();
                    LocalDate day = FIRST_DAY.plusDays(random.nextInt(10));
                    String table = source == 0 ? "s0" : "entries";
                    if (source == 2) {
                        if (vault.hub.add(key)) {
                            db.execute("INSERT INTO hub VALUES (%d, %d)".formatted(key, n));
                        }
                    } else if (source == 1 && random.nextInt(4) == 0) {
                        db.execute(
                                "INSERT INTO entries VALUES (%d, '%s', %d, true)"
                                        .formatted(key, day, n));
                    } else {
                        LocalDate corrected =
                                random.nextBoolean()
                                        ? vault.versions(source, key).pollFirst()
                                        : null;
                        if (corrected != null) {
                            db.execute(
                                    "DELETE FROM %s WHERE k = %d AND d = '%s'"
                                            .formatted(table, key, corrected));
                        }
                        vault.versions(source, key).add(day);
                        db.execute(
                                "INSERT INTO %s VALUES (%d, '%s', %d%s)"
                                        .formatted(
                                                table, key, day, n, source == 0 ? "" : ", false"));
                    }
                },
                this::someMarks,
                "SELECT k, pit_time, s0_time, s1_time FROM t",
                vault::pit);
    }

    /**
     * Between the checks, each load runs or lags, and may be rewound, reset or refreshed, or lose
     * its old rows.
     */
    @ParameterizedTest
    @MethodSource("seeds")
    void aChainOfThreeLoadsOverRowsThatAreDeletedAndMoveBetweenGroups(int seed) {
        seed(seed);
        db.execute("CREATE TABLE src (id int, g int, m int, v int)");
        sql(
                """
        CREATE TABLE a WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.key' = 'id', 'load.track-changes' = 'true', 'load.max-delete-share' = '1');
        CREATE VIEW sums AS SELECT g, m, SUM(v) AS total FROM a GROUP BY g, m;
        CREATE TABLE b WITH ('load.kind' = 'fact', 'load.from' = 'sums', 'load.group' = 'g;m', 'load.changes' = 'a_changes', 'load.cursor' = '_loaded_at', 'load.track-changes' = 'true');
        CREATE VIEW totals AS SELECT DISTINCT m, total FROM b;
        CREATE TABLE c WITH ('load.kind' = 'fact', 'load.from' = 'totals', 'load.key' = 'm;total', 'load.write' = 'history', 'load.group' = 'm', 'load.changes' = 'b_changes', 'load.cursor' = '_loaded_at');""");
        record Line(String group, int month, int value) {}
        Map<Integer, Line> lines = new HashMap<>();
        for (int step = 0; step < STEPS; step++) {
            for (int i = step == 0 ? KEYS : 1 + random.nextInt(4); i > 0; i--) {
                int id = random.nextInt(KEYS);
                Line line =
                        new Line(
                                List.of("null", "1", "2").get(random.nextInt(3)),
                                random.nextInt(3),
                                1 + random.nextInt(5));
                db.execute("DELETE FROM src WHERE id = " + id);
                if (lines.remove(id) == null || random.nextBoolean()) {
                    lines.put(id, line);
                    db.execute(
                            "INSERT INTO src VALUES (%d, %s, %d, %d)"
                                    .formatted(id, line.group(), line.month(), line.value()));
                }
            }
            if (step % 2 == 0) {
                load("a");
                disturb(random.nextBoolean() ? "b" : "c");
                continue;
            }
            IncrementalLoads.of(flink).runAll();
            Map<String, Integer> sums = new HashMap<>();
            lines.values()
                    .forEach(
                            line ->
                                    sums.merge(
                                            line.group() + "|" + line.month(),
                                            line.value(),
                                            Integer::sum));
            List<String> expected =
                    sums.entrySet().stream()
                            .map(sum -> sum.getKey() + "|" + sum.getValue())
                            .toList();
            assertThat(db.rows("SELECT g, m, total FROM b"))
                    .as("step %d", step)
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(db.rows("SELECT m, total FROM c WHERE \"__END_AT\" IS NULL"))
                    .as("step %d", step)
                    .containsExactlyInAnyOrderElementsOf(
                            expected.stream()
                                    .map(row -> row.split("\\|", 2)[1])
                                    .distinct()
                                    .toList());
        }
    }

    private void disturb(String table) {
        switch (random.nextInt(6)) {
            case 0 ->
                    db.execute(
                            "INSERT INTO %1$s_inc (increment_value) SELECT min(increment_value) FROM %1$s_inc"
                                    .formatted(table));
            case 1 -> IncrementalLoads.of(flink).reset(table);
            case 2 -> IncrementalLoads.of(flink).fullRefresh(table);
            case 3 ->
                    sql(
                            "ALTER TABLE %1$s SET ('load.changes-retention' = '1 ms');\nALTER TABLE %1$s RESET ('load.changes-retention')"
                                    .formatted(table.equals("b") ? "a" : "b"));
            default -> load(table);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aPitWithAKeyOfTwoColumnsAsSnapshotsAndVersionsComeAndGo(int seed) {
        seed(seed);
        db.execute(
                "CREATE TABLE hub (k int, j text, n int); CREATE TABLE s0 (k int, j text, ts timestamp, n int); CREATE TABLE edits (k int, j text, n int); CREATE TABLE days (d date)");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'business-pit', 'pit.hub' = 'hub', 'pit.key' = 'k;j', 'pit.satellites' = 's0', 'pit.time' = 'ts', 'load.cursor' = 'n', 'load.changes' = 'edits', 'pit.snapshots' = 'days.d')");
        Vault vault = new Vault();
        Set<LocalDate> days = new HashSet<>();
        AtomicInteger sequence = new AtomicInteger();
        play(
                () -> {
                    int key = random.nextInt(6);
                    String keySql = "%d, '%d'".formatted(key / 2, key % 2);
                    LocalDate day = FIRST_DAY.plusDays(random.nextInt(6));
                    int n = sequence.incrementAndGet();
                    int kind = random.nextInt(12);
                    if (kind == 0 || days.isEmpty()) {
                        db.execute(
                                (days.add(day) || !days.remove(day)
                                                ? "INSERT INTO days VALUES ('%s')"
                                                : "DELETE FROM days WHERE d = '%s'")
                                        .formatted(day));
                    } else if (kind < 5 && vault.hub.add(key)) {
                        db.execute("INSERT INTO hub VALUES (%s, %d)".formatted(keySql, n));
                    } else if (vault.versions(0, key).add(day)) {
                        db.execute(
                                "INSERT INTO s0 VALUES (%s, '%s 23:00:00', %d)"
                                        .formatted(keySql, day, n));
                    } else {
                        vault.versions(0, key).remove(day);
                        db.execute(
                                "DELETE FROM s0 WHERE (k, j) = (%1$s) AND CAST(ts AS date) = '%2$s'; INSERT INTO edits VALUES (%1$s, %3$d)"
                                        .formatted(keySql, day, n));
                    }
                },
                null,
                "SELECT k * 2 + CAST(j AS int), pit_time, CAST(s0_time AS date) FROM t",
                () ->
                        vault.hub.stream()
                                .flatMap(
                                        key ->
                                                days.stream()
                                                        .map(
                                                                day ->
                                                                        key
                                                                                + "|"
                                                                                + day
                                                                                + "|"
                                                                                + vault.current(
                                                                                        0, key,
                                                                                        day)))
                                .toList());
    }

    private static final class Vault {
        final Set<Integer> hub = new HashSet<>();
        private final Map<List<Integer>, TreeSet<LocalDate>> versions = new HashMap<>();

        TreeSet<LocalDate> versions(int satellite, int key) {
            return versions.computeIfAbsent(List.of(satellite, key), unused -> new TreeSet<>());
        }

        Set<String> pit() {
            Set<String> rows = new HashSet<>();
            for (int key : hub) {
                Stream.concat(versions(0, key).stream(), versions(1, key).stream())
                        .forEach(
                                time ->
                                        rows.add(
                                                key
                                                        + "|"
                                                        + time
                                                        + "|"
                                                        + current(0, key, time)
                                                        + "|"
                                                        + current(1, key, time)));
            }
            return rows;
        }

        private LocalDate current(int satellite, int key, LocalDate time) {
            return Objects.requireNonNullElse(
                    versions(satellite, key).floor(time), LocalDate.of(1900, 1, 1));
        }
    }
}
