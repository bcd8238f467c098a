package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.incremental.testing.CountingConnector;
import io.github.flinkworkday.incremental.testing.KillSwitch;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

class FailureITCase extends SqlTestBase {
    @AfterEach
    void mendSourceAndCluster() {
        CountingConnector.fails = false;
        Cluster.repeatsLastJob = false;
    }

    private List<String> state() {
        List<String> state = new ArrayList<>(db.rows("SELECT id, v FROM t ORDER BY id, v"));
        state.add("mark " + mark("t"));
        return state;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"fact | | append", "stage | PRIMARY KEY NOT ENFORCED | history"})
    void aLoadKilledAtAnyStepIsWholeOrAbsentAndTheNextFinishesIt(
            String kind, String key, String write) {
        db.execute("CREATE TABLE src (id int, v int, c int); INSERT INTO src VALUES (1, 1, 1)");
        sql(
                "CREATE TABLE t (id INT %s, v INT) WITH ('load.kind' = '%s', 'load.from' = 'src', 'load.cursor' = 'c', 'load.write' = '%s')"
                        .formatted(key == null ? "" : key, kind, write));
        load("t");
        db.execute("INSERT INTO src VALUES (1, 2, 2), (2, 2, 3)");
        List<String> before = List.of("1|1", "mark 1");
        List<String> after = List.of("1|1", "1|2", "2|2", "mark 3");

        int kills = 0;
        for (; state().equals(before); kills++) {
            try (KillSwitch kill = new KillSwitch(kills)) {
                assertThat(catchThrowable(() -> load("t"))).hasRootCauseMessage("Killed");
            }
            // Each try then begins alike, and so dies one step later than the last.
            if (state().equals(before)) {
                WarehouseWriter.begin(db.warehouse(), TableName.of(schema, "t"), Clock.systemUTC())
                        .close();
            }
        }
        assertThat(kills).isGreaterThanOrEqualTo(5);
        assertThat(state()).as("killed after the commit").isEqualTo(after);
        assertThat(db.tables(schema)).anyMatch(name -> name.contains("scratch"));

        assertThat(load("t").rowsRead()).isZero();
        assertThat(state()).isEqualTo(after);
        assertThat(db.tables(schema)).noneMatch(name -> name.contains("scratch"));
    }

    @Test
    void aSourceThatBreaksOffLeavesNoRowAndIsNotRestarted() {
        flink.getConfig().set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
        sql(
                """
            CREATE TABLE src (id INT) WITH ('connector' = 'counting');
            CREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'id');""");
        CountingConnector.rows = 20_000;
        CountingConnector.fails = true;

        assertRefused(Kind.FAILED, () -> load("t"), schema + ".t", "The source broke off.");
        assertThat(db.rows("SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM t_inc)"))
                .containsExactly("0|0");
        CountingConnector.fails = false;
        load("t");
        assertThat(db.rows("SELECT count(*), count(DISTINCT id) FROM t"))
                .containsExactly("20000|20000");
    }

    /** After a failover, a JobManager runs the same sink again, as its first attempt. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aJobThatRunsAgainIsRefusedBeforeItDoublesARow(int secondParallelism) throws Exception {
        RowType type = RowType.of(new BigIntType());
        try (Session session = db.warehouse().connect();
                ScratchTable scratch = ScratchTable.create(session, schema, type)) {
            Sink<RowData> sink = scratch.sink();
            writeTenRows(sink, type, 2);
            // Another load's cleaning must spare what the first run left.
            WarehouseWriter.begin(db.warehouse(), TableName.of(schema, "t"), Clock.systemUTC())
                    .close();

            assertRefused(
                    Kind.FAILED,
                    () -> writeTenRows(sink, type, secondParallelism),
                    "restarted",
                    "run the load again");
            assertThat(session.number("SELECT count(*) FROM " + session.sql(scratch.name())))
                    .isEqualTo(10);
        }
        assertThat(db.tables(schema)).isEmpty();
    }

    private static void writeTenRows(Sink<RowData> sink, RowType type, int parallelism)
            throws Exception {
        StreamExecutionEnvironment job =
                new StreamExecutionEnvironment(Cluster.clientConfiguration());
        job.setParallelism(parallelism)
                .fromSequence(1, 10)
                .<RowData>map(n -> GenericRowData.of(n), InternalTypeInfo.of(type))
                .sinkTo(sink);
        job.executeAsync().getJobExecutionResult().get();
    }

    @Test
    void whileALoadRunsAnotherAndADropAreRefused() {
        db.execute("CREATE TABLE src (c int)");
        sql("CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c')");

        try (WarehouseWriter running =
                WarehouseWriter.begin(
                        db.warehouse(), TableName.of(schema, "t"), Clock.systemUTC())) {
            assertRefused(Kind.BUSY, () -> sql("CALL sys.run_all()"), "Another load");
            assertRefused(Kind.BUSY, () -> sql("DROP TABLE t"), "Another load");
            assertRefused(
                    Kind.BUSY,
                    () -> flink.getCatalog("dw").orElseThrow().dropDatabase(schema, false, true),
                    "Another load");
        }
        assertThat(load("t").rowsRead()).isZero();
    }

    @Test
    void whereFlinkAllowsOneJobNoLoadPassesForDone() {
        db.execute("CREATE TABLE stored (c int); INSERT INTO stored VALUES (1)");
        sql("CREATE VIEW src AS SELECT c + 1 AS c FROM stored");
        for (String table : List.of("a", "b")) {
            sql(
                    "CREATE TABLE "
                            + table
                            + " WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c')");
        }
        load("a");
        Cluster.repeatsLastJob = true;
        assertRefused(Kind.FAILED, () -> load("b"), "did not run the job", "session cluster");
        assertThat(mark("b")).isEqualTo("null");

        flink.getConfig()
                .set("execution.target", "embedded")
                .set("$internal.pipeline.job-id", "0".repeat(32));
        assertRefused(
                Kind.FAILED,
                () -> IncrementalLoads.of(flink).runAll(),
                "these 2 loads",
                "session cluster");
        assertThat(db.rows("SELECT origin FROM a_inc ORDER BY id"))
                .containsExactly("start", "load");
    }
}
