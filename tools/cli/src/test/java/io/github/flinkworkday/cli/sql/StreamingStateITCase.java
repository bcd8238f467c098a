package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.FileUtils;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A polling job that is stopped and started by the same command, and by others. */
@Tag("thorough")
class StreamingStateITCase {
    private static final String COPY = "SELECT ID, Amount FROM journal";
    private static final String SUMS = "SELECT Status, SUM(Amount) FROM journal GROUP BY Status";

    @TempDir Path folder;
    private final Tenant tenant = Tenant.start();
    private final Report report =
            tenant.addReport(
                    Report.named("Journal")
                            .columns(
                                    Column.text("ID"),
                                    Column.text("Status"),
                                    Column.decimal("Amount"))
                            .key("ID")
                            .row("A", "Draft", 1)
                            .row("B", "Draft", 2)
                            .row("C", "Posted", 4)
                            .build());
    private Cli cli;
    private String url;
    private Connection sink;
    private String settings = "SET 'execution.checkpointing.interval' = '100 ms';";

    @BeforeEach
    void createSink() throws SQLException {
        tenant.signIn().required(false);
        cli = new Cli(folder);
        url = "jdbc:duckdb:" + folder.resolve("sink.duckdb");
        sink = DriverManager.getConnection(url);
        execute("CREATE TABLE copy (id TEXT PRIMARY KEY, amount INT)");
    }

    @AfterEach
    void close() throws SQLException {
        sink.close();
        tenant.close();
    }

    @Test
    void theSameStatementGoesOnAndDeletesWhatLeftMeanwhile() throws Exception {
        String quick = settings;
        settings = "";
        runUntil("A 1, B 2, C 4", COPY);
        report.delete("B");
        settings = quick;

        Cli.Result again =
                runUntil(
                        "A 1, C 4",
                        "select ID,   Amount from journal /*+ OPTIONS('http.max-retries' = '2') */");

        assertThat(again.err()).contains("Going on from");
        assertThat(
                        PosixFilePermissions.toString(
                                Files.getPosixFilePermissions(
                                        folder.resolve(".flink-workday-state"))))
                .endsWith("---");
    }

    @Test
    void aChangedQueryIsRefusedUntilItStartsOver() throws Exception {
        runUntil("A 1, B 2, C 4", COPY);
        for (String changed : List.of(SUMS, COPY + " WHERE Status = 'Draft'")) {
            assertThat(run(changed).expect(2).err())
                    .contains("is not the one that has filled this sink", "--without-state");
        }
        execute("DELETE FROM copy");

        runUntil("Draft 3, Posted 4", SUMS, "--without-state");
        report.delete("C");
        runUntil("Draft 3", SUMS);
    }

    @Test
    void aSavepointIsRefusedIfTheJobHasRunOnOrHasNewOperators() throws Exception {
        String older = runUntil("A 1, B 2, C 4", COPY, "--savepoint-dir", "saved").out().strip();
        report.add(ReportRow.of("ID", "D", "Amount", 8));
        assertThat(runUntil("A 1, B 2, C 4, D 8", COPY).err()).contains("Going on from " + older);

        assertThat(run(COPY, "--from-savepoint", older).expect(2).err())
                .contains("has run on since");
        assertThat(run(SUMS, "--from-savepoint", older, "--state-dir", "elsewhere").expect(2).err())
                .contains("GroupAggregate", "keeps state");

        execute("DELETE FROM copy WHERE id = 'D'");
        runUntil("A 1, B 2, C 4, D 8", COPY, "--from-savepoint", older, "--without-state");
    }

    @Test
    void aJobWhoseStateIsGoneDoesNotStartOverUnasked() throws Exception {
        runUntil("A 1, B 2, C 4", COPY, "--savepoint-dir", "saved");
        FileUtils.deleteDirectory(folder.resolve("saved").toFile());

        assertThat(run(COPY).expect(2).err()).contains("has run before", "--without-state");
    }

    @Test
    void aSecondCommandIntoTheSameSinkIsRefused() throws Exception {
        FutureTask<Cli.Result> first = new FutureTask<>(() -> run(COPY));
        Thread thread = new Thread(first);
        thread.start();
        await().atMost(Duration.ofMinutes(1)).until(() -> cli.errSoFar().contains("is running"));

        Cli.Result second = run(COPY);
        thread.interrupt();

        first.get().expect(130);
        assertThat(second.expect(2).err()).contains("Another command");
    }

    /** A copy of the state's folder is what a killed command leaves: the note, and no lock. */
    @Test
    void onAClusterAJobGoesOnFromItsCheckpointsButNeverRunsTwice() throws Exception {
        Configuration own =
                new Configuration()
                        .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                        .set(RestOptions.BIND_PORT, "0")
                        .set(
                                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                                folder.resolve("of-cluster").toUri().toString());
        try (MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(own)
                                .setNumSlotsPerTaskManager(2)
                                .build())) {
            cluster.start();
            String remote = "--cluster=127.0.0.1:" + cluster.getRestAddress().get().getPort();
            // This cluster has the connectors already.
            String noJars = "-Dpipeline.jars=[]";
            runUntil("A 1, B 2, C 4", COPY, remote, noJars);
            report.delete("B");

            FutureTask<Cli.Result> again = new FutureTask<>(() -> run(COPY, remote, noJars));
            Thread thread = new Thread(again);
            thread.start();
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () ->
                                    again.isDone()
                                            || (rowsOfSink().equals("A 1, C 4")
                                                    && cli.errSoFar().contains("is running")));
            FileUtils.copy(
                    new org.apache.flink.core.fs.Path(
                            folder.resolve(".flink-workday-state").toUri()),
                    new org.apache.flink.core.fs.Path(folder.resolve("left").toUri()),
                    /* executable= */ false);
            Cli.Result second = run(COPY, remote, noJars, "--state-dir", "left", "--without-state");
            thread.interrupt();

            assertThat(again.get().expect(130).err()).contains("Going on from", "of-cluster");
            assertThat(second.expect(2).err()).contains("still runs on the cluster");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                COPY + " WHERE Amount < DAYOFMONTH(CURRENT_DATE)",
                "SELECT IF(Amount < YEAR(NOW()), 'due', 'later'), SUM(Amount) FROM journal GROUP BY IF(Amount < YEAR(NOW()), 'due', 'later')",
                "SELECT a.ID, b.Amount FROM journal AS a JOIN journal AS b ON a.ID = b.ID AND a.Amount + b.Amount < YEAR(LOCALTIMESTAMP)"
            })
    void aQueryWhoseRowsDependOnTheClockIsRefused(String query) {
        assertThat(run(query).expect(2).err()).contains("would not follow the clock");
    }

    @Test
    void theClockMayFillAColumnOfTheSink() throws Exception {
        runUntil(
                "A 1, B 1, C 1",
                "SELECT ID, SIGN(CAST(YEAR(CURRENT_TIMESTAMP) AS INT)) FROM journal WHERE Status <> 'NOW()'");
    }

    /** This is the statement that Flink runs to refresh a materialized table. */
    @Test
    void aBatchOverwriteFromAPollingTableFollowsTheReport() {
        String refresh =
                journal()
                        + "CREATE TEMPORARY TABLE sums (status STRING, total INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s'); INSERT OVERWRITE sums %s; SELECT * FROM sums"
                                .formatted(folder.resolve("sums").toUri(), SUMS);
        cli.ok("sql", "-e", refresh);
        report.delete("C");

        assertThat(cli.ok("sql", "-e", refresh, "--format", "csv").lines())
                .containsExactly("status,total", "Draft,3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE made WITH ('connector' = 'no-such') AS SELECT 1 AS n",
                "CREATE TABLE made AS SELECT CAST(s AS INT) AS n FROM (VALUES ('1'), ('x')) AS t (s)",
                "SET 'execution.runtime-mode' = 'streaming'; CREATE TABLE made WITH ('connector' = 'print', 'no' = 'such') AS SELECT 1 AS n"
            })
    void aCreateTableAsThatFailsLeavesNoTable(String statement) {
        assertThat(cli.run("sql", "-e", statement).status()).isNotZero();
        assertThat(cli.ok("sql", "-e", "SHOW TABLES").out()).doesNotContain("made");
    }

    @Test
    void aCreateTableAsThatFailsLeavesATableThatWasThere() {
        cli.ok("sql", "-e", "CREATE TABLE made (n INT) WITH ('connector' = 'blackhole')");
        assertThat(
                        cli.run(
                                        "sql",
                                        "-e",
                                        "CREATE TABLE made WITH ('connector' = 'no-such') AS SELECT 1 AS n")
                                .status())
                .isNotZero();
        assertThat(cli.ok("sql", "-e", "SHOW TABLES").out()).contains("made");
    }

    private String journal() {
        return "CREATE TEMPORARY TABLE journal (ID STRING PRIMARY KEY NOT ENFORCED, Status STRING, Amount INT) WITH ('connector' = 'workday', 'url' = '%s', 'scan.poll-interval' = '200 ms');"
                .formatted(report.url());
    }

    private Cli.Result run(String query, String... options) {
        String script =
                """
                SET 'execution.runtime-mode' = 'streaming'; %s %s
                CREATE TEMPORARY TABLE sink (id STRING PRIMARY KEY NOT ENFORCED, amount INT)
                WITH ('connector' = 'jdbc', 'url' = '%s', 'table-name' = 'copy', 'sink.buffer-flush.max-rows' = '1');
                INSERT INTO sink %s"""
                        .formatted(settings, journal(), url, query);
        return cli.run(
                Stream.concat(Stream.of("sql", "-e", script), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** Stops the job as Ctrl-C does, once the sink has these rows. */
    private Cli.Result runUntil(String rows, String query, String... options) throws Exception {
        FutureTask<Cli.Result> command = new FutureTask<>(() -> run(query, options));
        Thread thread = new Thread(command);
        thread.start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () ->
                                    command.isDone()
                                            || (rows.equals(rowsOfSink())
                                                    && cli.errSoFar().contains("is running")));
        } finally {
            thread.interrupt();
        }
        return command.get().expect(130);
    }

    private String rowsOfSink() throws SQLException {
        try (Statement statement = sink.createStatement();
                ResultSet rows =
                        statement.executeQuery(
                                "SELECT string_agg(id || ' ' || amount, ', ' ORDER BY id) FROM copy")) {
            rows.next();
            return rows.getString(1);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = sink.createStatement()) {
            statement.execute(sql);
        }
    }
}
