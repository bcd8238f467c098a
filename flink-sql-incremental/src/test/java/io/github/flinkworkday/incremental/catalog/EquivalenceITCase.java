package io.github.flinkworkday.incremental.catalog;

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
