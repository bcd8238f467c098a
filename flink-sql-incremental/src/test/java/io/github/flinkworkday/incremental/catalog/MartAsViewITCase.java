package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.testing.Cluster;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The shortest definitions give the right table, or stop and say why. */
@Tag("thorough")
class MartAsViewITCase extends SqlTestBase {
    private static final String CURSOR = ", 'load.cursor' = '_loaded_at'";

    private void stageWorkers() {
        db.execute(
                "CREATE TABLE report (id int, dept int, pay int); INSERT INTO report VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30)");
        sql(
                "CREATE TABLE workers WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'id', 'load.max-delete-share' = '1')");
        load("workers");
    }

    private void fact(String query, String options) {
        sql(
                "CREATE VIEW v AS %s;\nCREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'v'%s)"
                        .formatted(query, options));
    }

    private void report(String statements) {
        db.execute(statements);
        load("workers");
    }

    private List<String> rows(String columns) {
        return db.rows("SELECT " + columns + " FROM t ORDER BY " + columns);
    }

    @Test
    void aFactWithACursorFollowsEditsDeletesAndRowsThatLeaveItsFilter() {
        stageWorkers();
        fact("SELECT * FROM workers WHERE pay > 0", CURSOR);
        load("t");
        report(
                "UPDATE report SET pay = 11 WHERE id = 1; UPDATE report SET pay = 0 WHERE id = 2; DELETE FROM report WHERE id = 3");

        LoadResult result = load("t");

        assertThat(rows("id, pay")).containsExactly("1|11");
        assertThat(result.way()).isEqualTo("changed groups");
        assertThat(result.rowsUpdated()).as("the key is the plan's").isOne();
        assertThat(db.tables(schema)).doesNotContain("workers_changes");
        int jobs = Cluster.JOBS.size();
        assertThat(load("t").way()).isEqualTo("nothing changed");
        assertThat(Cluster.JOBS).hasSize(jobs);
    }

    @Test
    void aChangeOfMuchOfATableIsEvaluatedWhole() {
        stageWorkers();
        fact("SELECT id, pay FROM workers", "");
        load("t");

        report("INSERT INTO report SELECT n, 1, 1 FROM generate_series(10, 10009) AS g (n)");

        assertThat(load("t").way()).contains("whole", "much of");
        assertThat(db.rows("SELECT count(*) FROM t")).containsExactly("10003");
    }

    @Test
    void editsByTheWarehousesOwnClientAreFound() {
        db.execute(
                "CREATE TABLE report (id int, pay decimal(38, 2)); INSERT INTO report VALUES (1, 0), (2, 5)");
        fact("SELECT * FROM report", "");
        load("t");
        assertThat(load("t").way()).isEqualTo("nothing changed");

        for (String edit :
                List.of(
                        "UPDATE report SET pay = -0.01 WHERE id = 1",
                        "UPDATE report SET id = 3 - id",
                        "UPDATE t SET pay = -pay")) {
            db.execute(edit);
            assertThat(load("t").way()).as(edit).startsWith("whole");
        }
        assertThat(rows("id, pay")).containsExactly("1|5.00", "2|-0.01");
    }

    @Test
    void aChangedViewOrAnEmptiedTableRebuildsAFactAndAChangedViewStopsAStage() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1), (2, 2)");
        fact("SELECT id, c FROM src", ", 'load.cursor' = 'c'");
        sql(
                "CREATE TABLE s WITH ('load.kind' = 'stage', 'load.from' = 'v', 'load.cursor' = 'c', 'load.key' = 'id');\nCALL sys.run_all()");
        sql("ALTER VIEW v AS SELECT id * 10 AS id, c FROM src");

        assertThat(load("t").way()).contains("whole", "the view " + schema + ".v");
        assertThat(rows("id")).containsExactly("10", "20");
        sql("TRUNCATE TABLE t");
        load("t");
        assertThat(rows("id")).containsExactly("10", "20");

        assertRefused(Kind.INVALID, () -> load("s"), "The logic of", "full refresh", "s_inc");
        db.execute("INSERT INTO s_inc (increment_value) VALUES (2); INSERT INTO src VALUES (3, 3)");
        load("s");
        assertThat(load("s").rowsRead()).isZero();
        assertThat(db.rows("SELECT id FROM s")).containsExactlyInAnyOrder("1", "2", "30");
    }

    @Test
    void aFullRefreshOverAnEmptySourceLeavesAHubAlone() {
        stageWorkers();
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.from' = 'workers', 'load.write' = 'insert-new'%s)"
                        .formatted(CURSOR));
        load("t");
        report("DELETE FROM report");

        assertRefused(
                Kind.TOO_MANY_DELETES,
                () -> IncrementalLoads.of(flink).fullRefresh("t"),
                "all 3 rows",
                "load.max-delete-share");
    }

    @Test
    void noRowIsLostToAMarkInTheFutureOrToItsOwnTime() {
        db.execute(
                "CREATE TABLE src (id int, c timestamp); INSERT INTO src VALUES (1, '2026-03-01 08:00:00'), (2, '2206-03-01')");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c', 'load.key' = 'id');\nCREATE TABLE keyless WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'CAST(c AS DATE)')");
        load("t");
        assertRefused(Kind.INVALID, () -> load("keyless"), "in the future", "primary key");
        db.execute("DELETE FROM src WHERE id = 2");
        load("keyless");
        db.execute("INSERT INTO src VALUES (3, '2026-03-01 08:00:00'), (1, '2026-03-01 08:00:00')");

        sql("CALL sys.run_all()");
        load("keyless");

        assertThat(rows("id")).containsExactly("1", "2", "3");
        assertThat(db.rows("SELECT id FROM keyless")).containsExactlyInAnyOrder("1", "1", "3");
    }

    @Test
    void monthsOfInstantsAreRefusedWhereTheClocksChange() {
        stageWorkers();

        assertRefused(
                Kind.INVALID,
                () ->
                        fact(
                                "SELECT FLOOR(_loaded_at TO MONTH) AS m, SUM(pay) AS pay FROM workers GROUP BY FLOOR(_loaded_at TO MONTH)",
                                ""),
                "America/Los_Angeles",
                "CAST(... AS DATE)");
    }

    @Test
    void aCursorThatIsNotEnoughOverAConnectorIsRefused() {
        sql("CREATE TABLE remote (id INT) WITH ('connector' = 'counting')");

        assertRefused(
                Kind.INVALID,
                () ->
                        fact(
                                "SELECT MOD(id, 2) AS g, MAX(id) AS c FROM remote GROUP BY MOD(id, 2)",
                                ", 'load.cursor' = 'c'"),
                "has an aggregate",
                "Remove 'load.cursor'");
    }

    @Test
    void aCutOffStandsWhileChangesAreFollowedAndStopsAWholeEvaluation() {
        stageWorkers();
        fact("SELECT * FROM workers", CURSOR);
        db.execute("INSERT INTO t_inc (increment_value) SELECT max(_loaded_at) FROM workers");
        report("INSERT INTO report VALUES (4, 1, 40), (5, 1, 50)");
        load("t");
        report("DELETE FROM report WHERE id = 4");
        load("t");
        assertThat(rows("id")).containsExactly("5");

        db.execute("UPDATE workers SET pay = 0");
        assertRefused(Kind.INVALID, () -> load("t"), "would undo the cut-off");
        IncrementalLoads.of(flink).reset("t");
        load("t");
        assertThat(rows("id")).containsExactly("1", "2", "3", "5");
    }

    @Test
    void aTableOfAnEarlierReleaseLosesNoRowUnasked() {
        stageWorkers();
        fact("SELECT * FROM workers", CURSOR);
        load("t");
        db.execute(
                "UPDATE _incremental_tables SET record = replace(replace(record, 'property.equals-source', 'property.a'), 'property.fingerprint.', 'property.b.')");
        report("DELETE FROM report WHERE id = 3; INSERT INTO report VALUES (4, 1, 40)");

        assertRefused(Kind.INVALID, () -> load("t"), "has 1 rows", "full refresh", "load.protect");
        sql("ALTER TABLE t SET ('load.protect' = 'true')");
        load("t");
        assertThat(rows("id")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void trackingByNeedLeavesAPersonsViewAloneAndEndsWithItsLastFollower() {
        stageWorkers();
        db.execute("CREATE VIEW workers_changes AS SELECT 7 AS theirs");
        fact("SELECT id FROM workers", "");
        load("t");
        assertThat(db.tables(schema)).anyMatch(name -> name.startsWith("_incremental_old_"));
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE workers SET ('load.track-changes' = 'true')"),
                "needs the name");

        sql("DROP TABLE t");
        report("DELETE FROM report WHERE id = 3");

        assertThat(db.tables(schema)).noneMatch(name -> name.startsWith("_incremental_old_"));
        assertThat(db.rows("SELECT theirs FROM workers_changes")).containsExactly("7");
    }

    @Test
    void aLoadThatWouldMissExpiredChangesStopsUntilItIsRefreshed() {
        missTrackedChanges(
                "'load.kind' = 'stage', 'load.from' = 'workers_changes', 'load.cursor' = '_loaded_at'");

        assertThatThrownBy(() -> load("t"))
                .hasStackTraceContaining("would miss those since its last load");

        sql("CALL sys.run_load(table_name => 't', full_refresh => true)");
        assertThat(rows("id")).doesNotContain("1");
        load("t");
    }

    @Test
    void aResultCarriesItsWarnings() {
        missTrackedChanges(
                "'load.kind' = 'fact', 'load.from' = 'workers', 'load.changes' = 'workers_changes', 'load.cursor' = '_loaded_at', 'load.group' = 'id'");

        assertThat(sql("CALL sys.run_load('t')"))
                .singleElement()
                .asString()
                .contains("had expired");
        assertThat(rows("id")).doesNotContain("1");
    }

    private void missTrackedChanges(String options) {
        stageWorkers();
        sql(
                "ALTER TABLE workers SET ('load.track-changes' = 'true');\nCREATE TABLE t WITH ("
                        + options
                        + ");");
        load("t");
        sql(
                "DELETE FROM workers WHERE id = 1;\nALTER TABLE workers SET ('load.changes-retention' = '1 ms')");
    }

    @Test
    void anotherOrderOfVersionsReachesATableWhoseSourceIsUnchanged() {
        db.execute(
                "CREATE TABLE src (id int, a int, b int); INSERT INTO src VALUES (1, 1, 2), (1, 2, 1)");
        fact("SELECT * FROM src", ", 'load.key' = 'id', 'load.sequence-by' = 'a'");
        load("t");
        sql("ALTER TABLE t SET ('load.sequence-by' = 'b')");

        load("t");

        assertThat(rows("a, b")).containsExactly("1|2");
    }
}
