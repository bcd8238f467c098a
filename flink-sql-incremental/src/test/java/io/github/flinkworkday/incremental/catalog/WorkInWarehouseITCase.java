package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.job.AggregatePushDown;
import io.github.flinkworkday.incremental.testing.Cluster;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the warehouse does in Flink's place gives what Flink gives, over random rows with extreme
 * values. Run with {@code -Dseeds=N} for more.
 */
@Tag("thorough")
class WorkInWarehouseITCase extends SqlTestBase {
    private static final Map<String, List<String>> VALUES =
            new TreeMap<>(
                    Map.of(
                            "small smallint", List.of("32767", "32767", "-32768", "1"),
                            "whole int", List.of("2147483647", "2147483646", "-2147483648", "7"),
                            "big bigint",
                                    List.of(
                                            "9223372036854775807",
                                            "9223372036854775806",
                                            "-9223372036854775807",
                                            "-1"),
                            "amount decimal(18, 2)", List.of("9999999999999999.99", "-0.01", "0"),
                            "wide decimal(38, 2)",
                                    List.of("999999999999999999999999999999999999.99", "-0.01"),
                            "ratio float8", List.of("'NaN'", "'-0'", "0", "1e308"),
                            "flag boolean", List.of("TRUE", "FALSE"),
                            "booked date",
                                    List.of(
                                            "'0001-01-01'",
                                            "'1582-10-04'",
                                            "'1969-12-31'",
                                            "'9999-12-31'"),
                            "moment timestamptz",
                                    List.of(
                                            "'1969-12-31 23:59:59.999999+00'",
                                            "'2020-11-01 08:30:00+00'",
                                            "'2020-11-01 09:30:00+00'"),
                            "name text COLLATE %s",
                                    List.of(
                                            "'a'",
                                            "'A'",
                                            "'B'",
                                            "'a '",
                                            "''",
                                            "'\uFF5E'",
                                            "'\uD83D\uDE00'",
                                            "'it''s'")));

    private static final String COUNTS_AND_SUMS =
            "COUNT(*), COUNT(ratio), SUM(small), SUM(whole), SUM(big), SUM(amount), AVG(whole)";
    private static final String EXTREMES =
            "MIN(name), MAX(name), MIN(wide), MAX(booked), MIN(moment)";

    private Random random;

    static IntStream seeds() {
        return EquivalenceITCase.seeds();
    }

    private void createSource(int seed) {
        random = new Random(seed);
        db.execute(
                ("CREATE TABLE src (id int, " + String.join(", ", VALUES.keySet()) + ")")
                        .formatted(db.isPostgres() ? "\"und-x-icu\"" : "NOCASE"));
        insert(0);
    }

    private void insert(int firstId) {
        StringJoiner rows = new StringJoiner(", ");
        for (int id = firstId; id < firstId + 40; id++) {
            rows.add(
                    VALUES.values().stream()
                            .map(this::oneOf)
                            .collect(joining(", ", "(" + id + ", ", ")")));
        }
        db.execute("INSERT INTO src VALUES " + rows);
    }

    private String oneOf(List<String> values) {
        return random.nextInt(5) == 0 ? "NULL" : values.get(random.nextInt(values.size()));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aggregatesAreFlinksOwn(int seed) {
        createSource(seed);
        Map<String, Boolean> pushed =
                Map.of(
                        "SELECT COUNT(*) FROM src",
                        true,
                        "SELECT COUNT(*) FROM src WHERE name > 'B'",
                        true,
                        "SELECT " + COUNTS_AND_SUMS + ", " + EXTREMES + " FROM src WHERE id < 0",
                        true,
                        "SELECT name, " + COUNTS_AND_SUMS + " FROM src GROUP BY name",
                        true,
                        "SELECT booked, flag, " + EXTREMES + " FROM src GROUP BY flag, booked",
                        true,
                        "SELECT SUM(whole) FROM src UNION ALL SELECT MAX(id) FROM src UNION ALL SELECT SUM(id) FROM src",
                        true,
                        "SELECT COUNT(*) FROM (SELECT id FROM src LIMIT 7)",
                        false,
                        "SELECT flag, AVG(amount) FROM src GROUP BY flag",
                        false,
                        "SELECT id, MAX(ratio), SUM(wide) FROM src GROUP BY id",
                        false);

        for (Map.Entry<String, Boolean> entry : pushed.entrySet()) {
            String query = entry.getKey();
            flink.getConfig().set("table.optimizer.agg-phase-strategy", "ONE_PHASE");
            List<String> flinksOwn = sql(query);
            flink.getConfig().set("table.optimizer.agg-phase-strategy", "AUTO");

            assertThat(AggregatePushDown.whereFlinkCan(flink.getConfig(), () -> sql(query)))
                    .as(query)
                    .containsExactlyInAnyOrderElementsOf(flinksOwn);
            String plan =
                    AggregatePushDown.whereFlinkCan(
                            flink.getConfig(), () -> flink.explainSql(query));
            assertThat(plan.contains("aggregates=[")).as(plan).isEqualTo(entry.getValue());
        }
    }

    @Test
    void flinkPlansEveryAggregateWithoutASecondTry() {
        db.execute(
                "CREATE TABLE plain (k int PRIMARY KEY, g text, v int); CREATE TABLE money (v decimal(9, 2))");

        assertThat(flink.explainSql("SELECT g, COUNT(*) FROM plain GROUP BY g"))
                .contains("aggregates=[");
        for (String query :
                List.of(
                        "AVG(v) FROM money",
                        "LISTAGG(g), FIRST_VALUE(v), COLLECT(v), ARRAY_AGG(v) FROM plain",
                        "STDDEV_POP(v), COUNT(DISTINCT g) FROM plain",
                        "AVG(CAST(v AS DECIMAL(9, 2))) FROM plain",
                        "k, g, SUM(v) FILTER (WHERE v > 0) FROM plain GROUP BY k, g")) {
            assertThat(flink.explainSql("SELECT " + query)).doesNotContain("aggregates=[");
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void loadsThatNeedNoJobGiveTheRowsOfThoseThatDo(int seed) {
        createSource(seed);
        String filter =
                oneOf(List.of("name = 'a'", "name > 'B' OR flag", "amount <> 0"))
                        .replace("NULL", "TRUE");
        defineVault("plain", filter, "TRUE");
        defineVault("job", filter, "MOD(id, 1) = 0");

        for (int round = 1; round <= 2; round++) {
            int jobs = Cluster.JOBS.size();
            IncrementalLoads.of(flink).runAll("plain_stage+");
            assertThat(Cluster.JOBS.size() - jobs).isZero();
            IncrementalLoads.of(flink).runAll("job_stage+");
            assertThat(Cluster.JOBS.size() - jobs).isEqualTo(3);

            for (String query :
                    List.of(
                            "id, small, whole, big, amount, wide, ratio, flag, booked, moment, name FROM %s_stage",
                            "id, whole, amount, name FROM %s_sat", "id, pit_time FROM %s_pit")) {
                assertThat(db.rows("SELECT " + query.formatted("plain")))
                        .as(query)
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(
                                db.rows("SELECT " + query.formatted("job")));
            }
            db.execute(
                    "UPDATE src SET whole = 3 WHERE id < 9; DELETE FROM src WHERE id IN (9, 10, 11); INSERT INTO src (id, name, flag, amount, booked) VALUES (%d, 'a', TRUE, 1, '2020-01-01')"
                            .formatted(-round));
            insert(100 * round);
        }
    }

    /**
     * Each of its loads takes a job unless {@code always} is a condition that the warehouse is
     * given.
     */
    private void defineVault(String name, String filter, String always) {
        sql(
                """
   CREATE VIEW %1$s_rows AS SELECT * FROM src WHERE (%2$s) AND %3$s;
   CREATE TABLE %1$s_stage WITH ('load.kind' = 'stage', 'load.from' = '%1$s_rows', 'load.key' = 'id');
   CREATE VIEW %1$s_versions AS SELECT id, whole, amount, name, booked AS since FROM %1$s_stage WHERE booked IS NOT NULL AND %3$s;
   CREATE TABLE %1$s_sat (id BIGINT PRIMARY KEY NOT ENFORCED, whole DECIMAL(12, 1), amount DECIMAL(38, 4), name STRING) WITH ('load.kind' = 'fact', 'load.from' = '%1$s_versions', 'load.write' = 'history');
   CREATE TABLE %1$s_pit WITH ('load.kind' = 'business-pit', 'pit.hub' = '%1$s_stage', 'pit.key' = 'id', 'pit.satellites' = '%1$s_versions', 'pit.time' = 'since');"""
                        .formatted(name, filter, always));
    }

    @Test
    void aValueThatFlinkCannotHoldStopsALoadWithoutAJobToo() {
        sql(
                "CREATE TABLE src (d DATE, t TIMESTAMP(3), n DECIMAL(9, 2));\nCREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'src')");
        Map<String, String> values =
                new TreeMap<>(Map.of("d", "infinity", "t", "2020-01-01 00:00:00.000001"));
        if (db.isPostgres()) {
            values.put("n", "NaN");
        }

        values.forEach(
                (column, value) -> {
                    db.execute(
                            "DELETE FROM src; INSERT INTO src (%s) VALUES ('%s')"
                                    .formatted(column, value));
                    assertThat(failureOf(this::loadTable))
                            .hasMessageContaining("Cannot read column '" + column);
                });
    }

    private void loadTable() {
        load("t");
    }
}
