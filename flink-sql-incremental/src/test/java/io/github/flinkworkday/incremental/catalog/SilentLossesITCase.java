package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.incremental.testing.CountingConnector;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.functions.ScalarFunction;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What once went wrong without a word. */
class SilentLossesITCase extends SqlTestBase {
    /** Text as a careless connector makes it. */
    public static final class Halved extends ScalarFunction {
        public String eval(String text) {
            return text + "😀".charAt(0);
        }
    }

    @AfterEach
    void runJobsAgain() {
        Cluster.repeatsLastJob = false;
    }

    @Test
    void halfACharacterStopsALoad() {
        db.execute("CREATE TABLE stored (id int, k text); INSERT INTO stored VALUES (7, 'k')");
        sql(
"""
CREATE FUNCTION halved AS '%s';
CREATE VIEW src AS SELECT id, halved(k) AS v FROM stored;
CREATE TABLE t WITH ('load.kind' = 'stage', 'load.cursor' = 'id', 'load.from' = 'src');"""
                        .formatted(Halved.class.getName()));

        assertRemedy(Remedy.REPLACE_VALUE, "v", () -> load("t"), "half a character");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void halfACharacterInADefinitionIsRefusedOrKept() {

        assertThatThrownBy(() -> sql("CREATE TABLE `u\uD83D` (id INT)"))
                .hasStackTraceContaining("half a character");

        flink.createTable(
                "kept",
                TableDescriptor.forConnector("counting")
                        .schema(Schema.newBuilder().column("id", "INT").build())
                        .option("note", "k\uD83D")
                        .build());
        flink.explainSql("SELECT * FROM kept");
        assertThat(CountingConnector.options).containsEntry("note", "k\uD83D");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'pit.satellites' = 'sat'", "'pit.satellites' = 'seen'"})
    void aPitPointsAtNoVersionOnceTheLastHasEnded(String options) {
        db.execute(
                "CREATE TABLE src (id text, pay int, gone boolean, c int); INSERT INTO src VALUES ('E', 1, false, 1)");
        sql(
"""
CREATE TABLE sat (id STRING PRIMARY KEY NOT ENFORCED, pay INT) WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c', 'load.write' = 'history', 'load.delete-when' = 'gone');
CREATE VIEW hub AS SELECT id, __START_AT FROM sat;
CREATE VIEW seen AS SELECT id, __START_AT, __END_AT FROM sat;
CREATE TABLE pit WITH ('load.kind' = 'pit', 'pit.hub' = 'hub', 'pit.key' = 'id', 'pit.time' = '__START_AT', %s);
CALL sys.run_all();"""
                        .formatted(options));
        String pointed =
                "SELECT s.pay, extract(year FROM p.%1$s_time) = 1900 FROM pit p LEFT JOIN sat s ON s.\"__START_AT\" = p.%1$s_time ORDER BY pit_time"
                        .formatted(options.contains("seen") ? "seen" : "sat");

        db.execute("UPDATE src SET pay = 2, c = 2");
        load("sat");
        db.execute("UPDATE src SET gone = true, c = 3");
        load("sat");
        load("pit");
        assertThat(db.rows(pointed)).containsExactly("1|false", "2|false", "null|true");
        assertThat(db.rows("SELECT (SELECT max(pit_time) FROM pit) = max(\"__END_AT\") FROM sat"))
                .containsExactly("true");

        db.execute("UPDATE src SET gone = false, c = 4");
        load("sat");
        assertThat(load("pit").rowsInserted()).isOne();
        assertThat(IncrementalLoads.of(flink).fullRefresh("pit").rowsUnchanged()).isEqualTo(4);
        assertThat(db.rows(pointed)).containsExactly("1|false", "2|false", "null|true", "2|false");
    }

    @Test
    void anOverrideForNobodyStopsTheLoadAndIsNamed() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1), (2, 2)");
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.cursor' = 'c', 'dataflow.a.from' = 'src', 'dataflow.old.from' = 'src');\nALTER TABLE t RESET ('dataflow.old.from')");
        load("t");
        try (Session session = db.warehouse().connect()) {
            assertRefused(
                    Kind.INVALID,
                    () ->
                            IncrementLog.require(session, TableName.of(schema, "t"))
                                    .overrides()
                                    .reset("old"),
                    "no dataflow 'old'");
        }

        db.execute("INSERT INTO t_inc (id, dataflow, increment_value) VALUES (50, 'A', 1)");
        assertRefused(Kind.INVALID, () -> load("t"), "the id 50", "'A'", "a.default");
        db.execute("UPDATE t_inc SET dataflow = 'a', dataflow_set = '' WHERE id = 50");
        assertRefused(Kind.INVALID, () -> load("t"), "the id 50", "the set ''");
        sql("UPDATE t_inc SET dataflow_set = 'default' WHERE id = 50");
        assertThat(load("t").rowsRead()).isOne();
    }

    @Test
    void aFieldThatASourceSpellsInAnotherCaseIsTheSame() {
        sql(
"""
CREATE VIEW src AS SELECT 1 AS C, ARRAY[CAST(ROW('x') AS ROW<CODE STRING>)] AS G;
CREATE TABLE t (c INT, g ARRAY<ROW<code STRING>>) WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c');
CALL sys.run_all();
ALTER TABLE t MODIFY g ARRAY<ROW<Code STRING>>;""");
        assertThat(sql("SELECT g[1].Code FROM t")).containsExactly("x");
    }

    @Test
    void whereFlinkAllowsOneJobNoLoadPassesForDone() {
        db.execute("CREATE TABLE src (c int); INSERT INTO src VALUES (1)");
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
