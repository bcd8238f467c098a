package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/** The recipes of the manual's page on marts, each with the change that once left it wrong. */
@Tag("thorough")
class MartsITCase extends SqlTestBase {
    private void follow(String... recipes) {
        Stream.of(recipes)
                .forEach(recipe -> sql(Docs.example("docs/incremental-marts.md", recipe)));
    }

    private List<String> shown(String output) {
        return Docs.example("docs/incremental-marts.md", output)
                .replace("public.", schema + ".")
                .replace(" | ", "|")
                .lines()
                .toList();
    }

    private List<String> runAll(String selection) {
        return IncrementalLoads.of(flink).runAll(selection).stream()
                .map(result -> result.table().split("\\.")[1])
                .toList();
    }

    private List<String> current(String columns, String table) {
        return db.rows(
                "SELECT %s FROM %s WHERE \"__END_AT\" IS NULL ORDER BY 1, 2"
                        .formatted(columns, table));
    }

    @Test
    void anAggregateLosesWhatLeavesItsGroups() {
        db.execute(
                """
            CREATE TABLE report (id int, cost_center text, posted date, amount int);
            INSERT INTO report VALUES (1, 'A', '2026-03-02', 100), (2, 'A', '2026-03-09', 200), (3, 'B', '2026-03-01', 300),
              (4, 'C', '2026-03-31', 500), (5, 'C', '2026-04-01', 600), (6, 'C', '2026-02-01', 7)""");
        db.execute(
                "CREATE TABLE regions (id text, region text); INSERT INTO regions VALUES ('A', 'North')");
        sql(
                """
            CREATE TABLE journal WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'ID', 'load.track-changes' = 'true');
            CREATE TABLE centers WITH ('load.kind' = 'stage', 'load.from' = 'regions', 'load.key' = 'id');""");
        follow("aggregate");
        assertThat(runAll("+fact_pay")).containsExactly("centers", "journal", "fact_pay");
        assertThat(sql("CALL sys.explain_load('fact_pay')")).isEqualTo(shown("explained"));
        assertThat(sql(Docs.example("docs/incremental-marts.md", "ranking")))
                .isEqualTo(shown("ranking-explained"));

        db.execute(
                "UPDATE report SET cost_center = 'D' WHERE id = 2; UPDATE report SET cost_center = NULL WHERE id = 3; DELETE FROM report WHERE id = 4");
        load("journal");

        assertThat(load("fact_pay"))
                .hasToString(
                        schema
                                + ".fact_pay: read 3, inserted 3, updated 0, unchanged 0, deleted 3");
        assertThat(db.rows("SELECT cost_center, period_start, total FROM fact_pay ORDER BY total"))
                .containsExactly(
                        "C|2026-02-01|7",
                        "A|2026-03-01|100",
                        "D|2026-03-01|200",
                        "null|2026-03-01|300",
                        "C|2026-04-01|600");

        int jobs = Cluster.JOBS.size();
        assertThat(load("fact_pay").rowsRead()).isZero();
        assertThat(Cluster.JOBS).as("nothing new needs no job").hasSize(jobs);

        db.execute("UPDATE regions SET region = 'South'; INSERT INTO regions VALUES ('D', 'East')");
        load("centers");
        assertThat(load("fact_pay").rowsRead()).isEqualTo(2);
        assertThat(db.rows("SELECT cost_center, region FROM fact_pay WHERE region IS NOT NULL"))
                .containsExactlyInAnyOrder("A|South", "D|East");

        // The old row of a delete expires before the aggregate has seen it.
        sql(
                "DELETE FROM journal WHERE id = 1;\nALTER TABLE journal SET ('load.changes-retention' = '1 ms')");
        assertThat(load("fact_pay").way()).contains("whole", schema + ".journal");
        assertThat(db.rows("SELECT sum(total) FROM fact_pay")).containsExactly("1107");
    }

    @Test
    void aProtectedTableKeepsAGroupThatItsSourceHasLost() {
        db.execute(
                """
        CREATE TABLE src (id int, phone int); INSERT INTO src VALUES (1, 11), (1, 12), (2, 22);
        CREATE TABLE touched (id int, c int); INSERT INTO touched VALUES (1, 1)""");
        sql(
                """
        CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.key' = 'id;phone', 'load.group' = 'id',
          'load.changes' = 'touched', 'load.cursor' = 'c', 'load.protect' = 'true')""");
        load("t");
        db.execute("DELETE FROM src WHERE phone > 11; INSERT INTO touched VALUES (1, 2), (2, 2)");
        load("t");
        assertThat(db.rows("SELECT phone FROM t")).containsExactlyInAnyOrder("11", "22");
    }

    @Test
    void aVaultFollowsWorkersWhoChangeAndLeave() {
        db.execute(
                """
            CREATE TABLE workers (id text, pay int, phones text, job text);
            INSERT INTO workers VALUES ('A', 1, '111; 112', 'clerk'), ('B', 2, '222', 'cook');
            CREATE TABLE calendar (month_end date); INSERT INTO calendar VALUES ('2020-01-31')""");
        follow("snapshot", "multi-active", "link", "pit");
        assertThat(runAll(schema)).hasSize(8);

        db.execute(
                """
            UPDATE workers SET pay = 5, phones = '111; 113', job = 'chief' WHERE id = 'A'; DELETE FROM workers WHERE id = 'B';
            INSERT INTO calendar VALUES ('2999-12-31')""");
        assertThat(runAll("workers+")).hasSize(8);
        assertThat(current("id, pay", "sat_pay")).containsExactly("A|5");
        assertThat(current("id, phone", "sat_phones")).containsExactly("A|111", "A|113");
        assertThat(db.rows("SELECT phone FROM sat_phones")).hasSize(4);
        assertThat(current("id, job", "sat_job_effective")).containsExactly("A|chief");
        assertThat(
                        db.rows(
                                "SELECT id, count(*), count(*) FILTER (WHERE sat_pay_time = sat_phones_time AND sat_pay_time = sat_job_effective_time) FROM pit_worker GROUP BY id"))
                .containsExactlyInAnyOrder("A|2|2", "B|2|2");
        assertThat(
                        db.rows(
                                "SELECT id, job, pit_time FROM pit_job WHERE extract(year FROM sat_job_effective_time) > 1900"))
                .containsExactly("A|chief|2999-12-31");
        assertThat(db.rows("SELECT id FROM pit_job")).hasSize(3 * 2);
        assertThat(load("stage_workers").way()).isEqualTo("nothing changed");

        db.execute("DELETE FROM workers");
        assertRefused(
                Kind.TOO_MANY_DELETES,
                () -> load("stage_workers"),
                "all 1 rows",
                "load.max-delete-share");
        sql(
                "ALTER TABLE stage_workers SET ('load.max-delete-share' = '1');\nALTER TABLE hub_worker RESET ('load.protect');\nALTER TABLE hub_worker SET ('load.max-delete-share' = '1')");
        load("stage_workers");
        sql("CALL sys.run_all(selection => 'link_job; hub_worker', full_refresh => true)");
        assertThat(db.rows("SELECT * FROM hub_worker")).isEmpty();
        assertThat(db.rows("SELECT job FROM link_job"))
                .containsExactlyInAnyOrder("clerk", "cook", "chief");
    }

    @Test
    void aDimensionFollowsACorrectedDateAndADeletedVersion() {
        db.execute(
                """
            CREATE TABLE report (id text, effective date, grade int);
            INSERT INTO report VALUES ('A', '2026-01-01', 1), ('A', '2026-03-01', 2), ('B', '2026-01-01', 3), ('B', '2026-02-01', 4), ('C', '2026-01-01', 5)""");
        sql(
                """
            CREATE TABLE grades WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'id;effective');
            CREATE VIEW hub_worker AS SELECT id, _loaded_at FROM grades;""");
        follow("dimension");
        runAll("+dim_worker");

        db.execute(
                "UPDATE report SET effective = '2026-04-01' WHERE grade = 2; DELETE FROM report WHERE grade = 4; UPDATE report SET grade = 6 WHERE id = 'C'");
        runAll("grades+");
        assertThat(db.rows("SELECT id, valid_from, grade FROM dim_worker ORDER BY 1, 2"))
                .containsExactly(
                        "A|2026-01-01|1", "A|2026-04-01|2", "B|2026-01-01|3", "C|2026-01-01|6");

        db.execute(
                "DELETE FROM dim_worker WHERE grade = 1; UPDATE dim_worker SET grade = 0 WHERE id IN ('B', 'C'); INSERT INTO dim_worker (id, valid_from) SELECT 'X' || id, valid_from FROM dim_worker");
        assertThat(sql("CALL sys.verify_load('dim_worker')"))
                .containsExactly(schema + ".dim_worker|1|3|2");
        assertThat(sql("CALL sys.verify_load('pit_grade')"))
                .containsExactly(schema + ".pit_grade|0|0|0");
    }

    @Test
    void aStageBecomesASnapshotAndProtectionKeepsWhatASourceLacks() {
        db.execute(
                "CREATE TABLE src (g int, id int, c int); INSERT INTO src VALUES (1, 1, 1), (1, 2, 2), (2, 3, 3)");
        sql(
                """
        CREATE TABLE plain WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c');
        CREATE TABLE kept WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.key' = 'id', 'load.protect' = 'true');
        CREATE TABLE grouped WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.key' = 'id', 'load.protect' = 'true', 'load.group' = 'g', 'load.cursor' = 'c');
        CALL sys.run_all(true);
        ALTER TABLE plain RESET ('load.cursor');""");
        db.execute("DELETE FROM src WHERE id > 1");

        assertThat(sql("CALL sys.run_all(selection => 'plain;kept')"))
                .map(row -> row.split("\\|whole")[0])
                .containsExactly(
                        schema + ".kept|1|0|0|1|0|null|null", schema + ".plain|1|0|0|1|2|3|null");
        IncrementalLoads.of(flink).fullRefresh("grouped");
        assertThat(db.rows("SELECT id FROM grouped ORDER BY id")).containsExactly("1", "3");

        sql("ALTER TABLE plain SET ('load.cursor' = 'c')");
        assertRefused(Kind.INVALID, () -> load("plain"), "would double them");
    }

    @Test
    void changedLogicIsNamedAndRebuildsTheTable() {
        db.execute(
                "CREATE TABLE src (id int, v int, c int); INSERT INTO src VALUES (1, 1, 1); CREATE VIEW theirs AS SELECT * FROM src");
        sql(
                """
            CREATE VIEW ours AS SELECT * FROM theirs;
            CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.from' = 'ours', 'load.cursor' = 'c');""");
        load("t");
        // As release 0.1.0 left it.
        db.execute(
                "UPDATE _incremental_tables SET record = replace(record, 'property.logic.', 'property.other.')");
        sql("ALTER VIEW ours AS SELECT id, v + 1 AS v, c FROM theirs;\nALTER TABLE t ADD v INT");
        db.execute("CREATE OR REPLACE VIEW theirs AS SELECT * FROM src WHERE id > 0");

        assertThat(load("t").way())
                .contains("the new column v", schema + ".ours", schema + ".theirs");
        assertThat(db.rows("SELECT id, v FROM t")).containsExactly("1|2");
        assertThat(load("t").way()).isEqualTo("nothing changed");

        // As when a deployment is taken back before any load.
        sql("ALTER TABLE t DROP v;\nALTER TABLE t ADD v INT");
        assertThat(load("t").way()).endsWith(": the new column v");
        assertThat(db.rows("SELECT id, v FROM t")).containsExactly("1|2");
    }

    @Test
    void aSelectionOfNoLoadIsRefused() {
        db.execute("CREATE TABLE src (id int)");
        sql("CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'src')");

        assertRefused(
                Kind.INVALID,
                () -> runAll("t; nothing+"),
                "'nothing+' selects no load",
                schema + ".t");
    }
}
