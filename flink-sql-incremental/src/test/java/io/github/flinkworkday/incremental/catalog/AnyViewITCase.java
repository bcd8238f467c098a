package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.testing.KillSwitch;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Random views in a chain of three loads, over tables that change in every way. After each load,
 * its table equals what the warehouse itself makes of the same SQL. Run with {@code -Dseeds=N} for
 * more.
 */
@Tag("thorough")
class AnyViewITCase extends SqlTestBase {
    private static final int STEPS = 7;
    private static final int ROWS = 10;

    /**
     * Each takes rows {@code (k, g, v)} as {@code x}, gives such rows, and is followed by {@code
     * k}.
     */
    private static final List<String> FOLLOWED =
            List.of(
                    "SELECT k, MOD(g, 2) AS g, v + 1 AS v FROM %s x",
                    "SELECT MOD(k, 3) AS k, g, v FROM %s x",
                    "SELECT k, g, v FROM %s x WHERE v > 1 OR g IS NULL",
                    "SELECT x.k, y.g, x.v FROM %s x JOIN b y ON y.k = x.k",
                    "SELECT x.k, y.g, x.v FROM %s x LEFT JOIN b y ON y.k = x.k AND y.v > 1",
                    "SELECT y.k, x.g, y.v FROM %s x RIGHT JOIN b y ON y.k = x.k",
                    "SELECT COALESCE(x.k, y.k) AS k, y.g, x.v FROM %s x FULL JOIN b y ON y.k = x.k",
                    "SELECT k, g, v FROM %s x WHERE NOT EXISTS (SELECT 1 FROM b y WHERE y.k = x.k AND y.v = 1)",
                    "SELECT k, g, CAST(SUM(v) AS INT) AS v FROM %s x GROUP BY k, g",
                    "SELECT k, MAX(g) AS g, CAST(COUNT(DISTINCT v) AS INT) AS v FROM %s x GROUP BY k",
                    "SELECT DISTINCT k, g, v FROM %s x",
                    "SELECT k, g, CAST(SUM(v) OVER (PARTITION BY k) AS INT) AS v FROM %s x",
                    "SELECT k, g, u.e AS v FROM %s x CROSS JOIN UNNEST(ARRAY[COALESCE(v, 0), 1]) AS u (e)",
                    "SELECT k, g, v FROM %s x UNION ALL SELECT g, k, v FROM b");

    /** Its two sides are followed by different columns, so nothing is put on top of it. */
    private static final String LOOKUP =
            "SELECT x.k, x.g, y.v FROM %s x LEFT JOIN b y ON y.id = x.g";

    private static final List<String> NOT_FOLLOWED =
            List.of(
                    "SELECT k, g, v FROM %s x ORDER BY v NULLS FIRST, k NULLS FIRST, g NULLS FIRST LIMIT 6",
                    "SELECT k, g, CAST(COUNT(*) OVER () AS INT) AS v FROM %s x",
                    "SELECT k, g, CAST(SUM(v) AS INT) AS v FROM %s x GROUP BY ROLLUP (k, g)");

    private final Map<String, String> queries = new LinkedHashMap<>();
    private final Set<String> followed = new HashSet<>();

    /** The loads that have a reason to evaluate whole the next time. */
    private final Set<String> mayBeWhole = new HashSet<>();

    private Random random;

    static IntStream seeds() {
        return EquivalenceITCase.seeds();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachTableEqualsItsViewAfterEveryLoad(int seed) {
        random = new Random(seed * 7919L + engine.ordinal());
        createStage("a");
        createStage("b");
        createChain();
        int followedLoads = 0;
        for (int step = 0; step < STEPS; step++) {
            change(step);
            for (Map.Entry<String, String> table : queries.entrySet()) {
                String name = table.getKey();
                if (step == STEPS - 2) {
                    kill(name);
                }
                String way = load(name).way();
                String context =
                        "step %d, %s by way of '%s': %s"
                                .formatted(step, name, way, table.getValue());
                assertThat(db.rows("SELECT k, g, v FROM " + name))
                        .as(context)
                        .containsExactlyInAnyOrderElementsOf(db.rows(table.getValue()));
                if (!mayBeWhole.remove(name) && followed.contains(name)) {
                    assertThat(way).as(context).isIn("changed groups", "nothing changed");
                }
                followedLoads += way.equals("changed groups") ? 1 : 0;
            }
        }
        assertThat(followedLoads).isPositive();
    }

    private void createStage(String name) {
        db.execute("CREATE TABLE raw_" + name + " (id int, k int, g int, v int)");
        IntStream.range(0, ROWS)
                .forEach(id -> db.execute("INSERT INTO raw_" + name + " VALUES " + row(id)));
        sql(
                "CREATE TABLE %1$s WITH ('load.kind' = 'stage', 'load.from' = 'raw_%1$s', 'load.key' = 'id')"
                        .formatted(name));
        load(name);
    }

    private void createChain() {
        List<String> deck = new ArrayList<>(FOLLOWED);
        Collections.shuffle(deck, random);
        int odd = 1 + random.nextInt(2);
        String source = "a";
        for (int i = 0; i < 3; i++) {
            String table = "t" + i;
            List<String> operators = new ArrayList<>(deck.subList(3 * i, 3 * i + 3));
            if (i == odd) {
                operators.set(
                        random.nextInt(3), NOT_FOLLOWED.get(random.nextInt(NOT_FOLLOWED.size())));
            } else {
                followed.add(table);
            }
            if (random.nextBoolean()) {
                operators.add(LOOKUP);
            }
            String nested = source;
            for (String operator : operators) {
                String view = table + "_" + operators.indexOf(operator);
                sql("CREATE VIEW " + view + " AS " + operator.formatted(source));
                nested = "(" + operator.formatted(nested) + ")";
                source = view;
            }
            sql(
                    "CREATE TABLE %s WITH ('load.kind' = 'fact', 'load.from' = '%s', 'load.write' = 'append')"
                            .formatted(table, source));
            queries.put(table, nested);
            mayBeWhole.add(table);
            source = table;
        }
    }

    private void change(int step) {
        String stage = random.nextBoolean() ? "a" : "b";
        switch (step) {
            case 0 -> {}
            case 2 -> {
                sql(
                        "UPDATE %s SET k = %d, v = v + 1 WHERE id = %d"
                                .formatted(stage, random.nextInt(4), random.nextInt(ROWS)));
                sql("DELETE FROM %s WHERE id = %d".formatted(stage, random.nextInt(ROWS)));
            }
            case 3 -> {
                // An edit that no tracking sees, beside changes that it does see.
                changeByLoad("a");
                db.execute("UPDATE a SET v = 9, g = 3 WHERE id < 3; DELETE FROM t2 WHERE k = 1");
                mayBeWhole.addAll(List.of("t0", "t2"));
            }
            case 4 -> {
                changeByLoad(stage);
                changeByLoad(stage);
            }
            default -> List.of("a", "b").forEach(this::changeByLoad);
        }
    }

    private void changeByLoad(String stage) {
        for (int i = 0; i < 3; i++) {
            int id = random.nextInt(ROWS + 2);
            db.execute("DELETE FROM raw_" + stage + " WHERE id = " + id);
            if (random.nextInt(3) > 0) {
                db.execute("INSERT INTO raw_" + stage + " VALUES " + row(id));
            }
        }
        load(stage);
        assertThat(db.rows("SELECT id, k, g, v FROM " + stage))
                .containsExactlyInAnyOrderElementsOf(db.rows("SELECT * FROM raw_" + stage));
    }

    private void kill(String table) {
        try (KillSwitch kill = new KillSwitch(random.nextInt(30))) {
            Throwable failure = catchThrowable(() -> load(table));
            assertThat(failure == null || kill.hasFired())
                    .as("only the kill fails it: %s", failure)
                    .isTrue();
        }
        // A kill between the commit and its fingerprint costs a whole evaluation.
        mayBeWhole.add(table);
    }

    private String row(int id) {
        return "(%d, %s, %s, %s)".formatted(id, value(), value(), value());
    }

    private String value() {
        return random.nextInt(6) == 0 ? "NULL" : String.valueOf(random.nextInt(4));
    }
}
