package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.testing.CountingConnector;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PushDownITCase extends SqlTestBase {
    /** A source of which an old row can be made to fail whoever reads it. */
    private static final String POISONABLE =
            """
        CREATE TABLE stored (id int, v text, c timestamp); INSERT INTO stored VALUES (1, '1', '2026-03-01 00:00:00.000001');
        CREATE VIEW src AS SELECT id, CAST(v AS int) AS v, c FROM stored""";

    private static final String POISON =
            "UPDATE stored SET v = 'poison' WHERE id = 1; INSERT INTO stored VALUES (2, '2', '2026-03-02')";

    @ParameterizedTest
    @ValueSource(strings = {"stage", "fact"})
    void aStageScansItsSourceOnceAndEveryScanGetsTheBounds(String kind) {
        sql(
                "CREATE TABLE src (id INT) WITH ('connector' = 'counting');\nCREATE TABLE t WITH ('load.kind' = '"
                        + kind
                        + "', 'load.from' = 'src', 'load.cursor' = 'id', 'load.write' = 'append')");
        db.execute("INSERT INTO t_inc (increment_value) VALUES (2)");
        CountingConnector.rows = 5;
        CountingConnector.SCANS.clear();

        assertThat(load("t").rowsInserted()).isEqualTo(3);
        assertThat(CountingConnector.SCANS).hasSize(kind.equals("stage") ? 1 : 2);
        assertThat(CountingConnector.SCANS.get(0))
                .isIn(
                        "[or(greaterThan(id, 2), isNull(id))]",
                        "[or(isNull(id), greaterThan(id, 2))]");
        assertThat(CountingConnector.SCANS.subList(1, CountingConnector.SCANS.size()))
                .allSatisfy(
                        filters ->
                                assertThat(filters)
                                        .contains("greaterThan(id, 2)", "lessThanOrEqual(id, 5)"));
    }

    @Test
    void aWarehouseOrJdbcSourceIsAskedOnlyForNewRows() {
        db.execute(POISONABLE);
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c')");
        if (db.isPostgres()) {
            sql(
                    """
                CREATE TABLE remote (id INT, v INT, c TIMESTAMP(6))
                  WITH ('connector' = 'jdbc', 'url' = '%s', 'table-name' = '%s.src', 'username' = '%s', 'password' = '${file:%s}');
                CREATE TABLE u WITH ('load.kind' = 'stage', 'load.from' = 'remote', 'load.cursor' = 'c');"""
                            .formatted(db.url(), schema, TestPostgres.USERNAME, db.passwordFile()));
        }
        sql("CALL sys.run_all()");
        // A later row takes the mark, whose own time is read again.
        db.execute("INSERT INTO stored VALUES (3, '3', '2026-03-01 00:00:00.000002')");
        sql("CALL sys.run_all()");
        db.execute(POISON);

        assertThat(IncrementalLoads.of(flink).runAll())
                .extracting(LoadResult::rowsRead)
                .containsOnly(1L);
        assertThatThrownBy(() -> sql("SELECT * FROM src")).hasStackTraceContaining("poison");
    }

    @Test
    void duckDbIsAskedForNewRowsAndNullCursorsApartSoThatItSkipsBlocks() {
        db.execute("CREATE TABLE src (c int); INSERT INTO src VALUES (1), (2), (NULL)");
        ResolvedExpression c = new FieldReferenceExpression("c", DataTypes.INT(), 0, 0);
        ResolvedExpression waiting =
                condition(
                        BuiltInFunctionDefinitions.OR,
                        condition(BuiltInFunctionDefinitions.IS_NULL, c),
                        condition(
                                BuiltInFunctionDefinitions.GREATER_THAN,
                                c,
                                new ValueLiteralExpression(1)));

        try (Session session = db.warehouse().connect()) {
            String rows =
                    new Conditions(session, session.tables().require(TableName.of(schema, "src")))
                            .rowsWhere(List.of(waiting));

            assertThat(rows.contains(" OR ")).isEqualTo(db.isPostgres());
            assertThat(db.rows("SELECT c FROM " + rows)).containsExactlyInAnyOrder("2", "null");
        }
    }

    private static ResolvedExpression condition(
            BuiltInFunctionDefinition function, ResolvedExpression... operands) {
        return CallExpression.permanent(function, List.of(operands), DataTypes.BOOLEAN());
    }

    @Test
    void aPitLoadFetchesOnlyTheVersionsOfChangedKeys() {
        db.execute(
                """
            CREATE TABLE stored (id int PRIMARY KEY, v text, c int); INSERT INTO stored VALUES (1, '2026-03-01', 1);
            INSERT INTO stored SELECT n, '2026-03-01', 1 FROM generate_series(2, 5000) AS g (n)""");
        sql(
                """
            CREATE VIEW sat AS SELECT id, CAST(v AS DATE) AS valid_from, c FROM stored;
            CREATE TABLE t WITH ('load.kind' = 'business-pit', 'pit.hub' = 'stored', 'pit.key' = 'id', 'pit.satellites' = 'sat', 'pit.time' = 'valid_from', 'load.cursor' = 'c');""");
        load("t");
        db.execute(
                "UPDATE stored SET v = 'poison' WHERE id = 2; UPDATE stored SET v = '2026-02-01', c = 2 WHERE id IN (1, 3)");

        assertThat(load("t"))
                .hasToString(schema + ".t: read 2, inserted 2, updated 0, unchanged 0, deleted 2");
    }

    @ParameterizedTest
    @CsvSource({
        "DAY, timestamp, 2024-03-01, 2024-03-01 23:59:59.999999, 2024-03-02",
        "MONTH, date, 2024-03-01, 2024-03-31, 2024-04-01",
        "QUARTER, timestamp, 2024-07-01, 2024-09-30 23:59:59.999999, 2024-10-01",
        "YEAR, date, 2024-01-01, 2024-12-31, 2025-01-01"
    })
    void anAggregateReadsOnlyTheRowsOfChangedGroups(
            String period, String type, String first, String last, String next) {
        db.execute(
                "CREATE TABLE stored (g text, d %s, v text, c int); INSERT INTO stored VALUES ('A', '%s', '1', 1), ('A', '%s', '2', 1), ('B', '%s', '4', 1)"
                        .formatted(type, last, next, first));
        sql(
                """
        CREATE VIEW sums AS SELECT g, FLOOR(d TO %1$s) AS m, SUM(CAST(v AS INT)) AS total FROM stored GROUP BY g, FLOOR(d TO %1$s);
        CREATE VIEW touched AS SELECT g, FLOOR(d TO %1$s) AS m, c FROM stored;
        CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'sums', 'load.group' = 'g;m', 'load.changes' = 'touched', 'load.cursor' = 'c');"""
                        .formatted(period));
        db.execute(
                "INSERT INTO t_inc (increment_value) VALUES (1); UPDATE stored SET v = 'poison' WHERE v <> '1'; INSERT INTO stored VALUES ('A', '%s', '8', 2)"
                        .formatted(first));

        load("t");

        assertThat(db.rows("SELECT g, CAST(m AS date), total FROM t"))
                .containsExactly("A|" + first + "|9");
    }

    @Test
    void filtersMeanTheSameInTheWarehouseAsInFlink() {
        db.execute(
                "CREATE TABLE src (id int, s text, u uuid, moment timestamptz);"
                        + "INSERT INTO src VALUES (1, 'a', NULL, '2026-03-01 07:00:00+00'), (2, 'B', '00000000-0000-0000-0000-00000000000a', '2026-03-01 09:00:00+00'), (3, NULL, NULL, NULL)");
        Map<String, String> expected =
                Map.of(
                        "s > 'Z'", "1",
                        "NOT (s = 'a' OR id > 2.5)", "2",
                        "u = '00000000-0000-0000-0000-00000000000a'", "2",
                        "moment < TIMESTAMP '2026-03-01 00:00:00'", "1",
                        "s IS NULL OR s IN ('b', 'it''s')", "3",
                        "(id > 2 OR s IS NULL) AND id < 4 AND (u IS NULL OR id = 1)", "3");

        assertThat(
                        sql(
                                expected.keySet().stream()
                                        .map(
                                                filter ->
                                                        "SELECT id, '"
                                                                + expected.get(filter)
                                                                + "' FROM src WHERE "
                                                                + filter)
                                        .collect(joining(" UNION ALL "))))
                .containsExactlyInAnyOrderElementsOf(
                        expected.values().stream().map(id -> id + "|" + id).toList());
    }
}
