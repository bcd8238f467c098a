package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class DeployITCase {
    private static final String FIRST =
            """
        CREATE DATABASE hr;
        USE hr;
        CREATE TABLE src (id INT, pay INT, c INT);
        CREATE VIEW paid AS SELECT id, pay, c FROM src;
        CREATE TABLE IF NOT EXISTS stage (PRIMARY KEY (id) NOT ENFORCED)
        WITH ('load.kind' = 'stage', 'load.from' = 'paid', 'load.cursor' = 'c', 'load.track-changes' = 'true');
        CREATE TABLE fact (id INT PRIMARY KEY NOT ENFORCED, pay INT)
        WITH ('load.kind' = 'fact', 'load.from' = 'stage', 'load.cursor' = '_loaded_at');
        """;

    private static final String SECOND =
            FIRST.replace("SELECT id, pay, c", "SELECT id, pay * 2 AS pay, c, id + 1 AS next_id")
                    .replace("ENFORCED, pay INT)", "ENFORCED, pay BIGINT)")
                    .replace("'_loaded_at')", "'_loaded_at', 'load.protect' = 'true')");

    @TempDir Path folder;
    private Cli cli;

    @BeforeEach
    void setUp() {
        cli = new Cli(folder);
    }

    private Cli.Result deploy(String script, String... options) {
        cli.write("mart.sql", script);
        return cli.run(
                Stream.concat(
                                Stream.of("deploy", "mart.sql", "--format", "csv"),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    private static List<String> rows(Connection db, String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = db.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                rows.add(result.getString(1));
            }
        }
        return rows;
    }

    /** Every definition, with the time of its last commit, and every column. */
    private static List<String> state(Connection db) throws SQLException {
        return rows(
                db,
                "SELECT record FROM hr._incremental_tables UNION ALL SELECT concat(table_name, column_name, data_type) FROM information_schema.columns WHERE table_schema = 'hr' ORDER BY 1");
    }

    @Test
    void onDuckDb() throws SQLException {
        assertThat(deploy(FIRST, "--dry-run").expect(0).lines()).hasSize(6);
        deploy(FIRST + "CALL sys.run_all();").expect(2);
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();
        deploy(FIRST).expect(0);
        try (Connection db =
                DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("warehouse.duckdb"))) {
            redeploy(db);
        }
    }

    @Test
    void onPostgres() throws SQLException {
        try (TestPostgres postgres = TestPostgres.createDatabase();
                Connection db = postgres.connect()) {
            cli.set("FLINK_WORKDAY_WAREHOUSE", postgres.url())
                    .set("WAREHOUSE_USERNAME", TestPostgres.USERNAME)
                    .set("WAREHOUSE_PASSWORD", "set by Surefire");
            deploy(FIRST).expect(0);
            redeploy(db);
        }
    }

    private void redeploy(Connection db) throws SQLException {
        rows(db, "INSERT INTO hr.src VALUES (1, 10, 1) RETURNING id");
        cli.ok("sql", "-e", "CALL sys.run_all()");
        List<String> before = state(db);
        List<String> plan =
                List.of(
                        "object,action",
                        "hr.paid,replace the query",
                        "hr.stage,add column next_id INT",
                        "hr.fact,modify column pay BIGINT",
                        "hr.fact,set 'load.protect'");

        assertThat(deploy(FIRST).expect(0))
                .satisfies(
                        same ->
                                assertThat(same.out() + same.err())
                                        .isEqualTo("The warehouse already matches mart.sql.\n"));
        assertThat(deploy(SECOND, "--dry-run").expect(0).lines()).isEqualTo(plan);
        assertThat(deploy(SECOND + "DROP TABLE stage;").expect(2).err())
                .contains("mart.sql, line 9", "An earlier statement");
        assertThat(deploy(SECOND.replace("BIGINT", "SMALLINT")).expect(2).err())
                .contains("line 7", "cannot hold");
        assertThat(deploy("CREATE VIEW hr.paid AS SELECT id, c FROM hr.src").expect(2).err())
                .contains("hr.stage needs a column 'pay'");
        assertThat(state(db)).isEqualTo(before);

        Cli.Result done = deploy(SECOND).expect(0);
        assertThat(done.lines()).isEqualTo(plan);
        assertThat(done.err())
                .contains(
                        "The logic of hr.stage has changed",
                        "the new column next_id",
                        "the view hr.paid")
                .hasLineCount(1);
        assertThat(
                        rows(
                                db,
                                "SELECT concat(pay, next_id, ' ', (SELECT max(increment_value) FROM hr.stage_inc)) FROM hr.stage_changes"))
                .containsExactly("10 1");
        assertThat(deploy(SECOND).expect(0).out()).isEmpty();

        assertThat(deploy(FIRST.replace("ENFORCED, pay INT)", "ENFORCED)")).expect(2).err())
                .contains("column next_id that the file lacks", "--allow-drops");
        assertThat(
                        deploy(
                                        FIRST.replaceAll(
                                                "(?s)CREATE TABLE fact.*", "DROP TABLE fact"),
                                        "--allow-drops")
                                .expect(0)
                                .lines())
                .endsWith("hr.stage,drop column next_id", "hr.fact,drop table");
    }
}
