package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.incremental.testing.CountingConnector;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import javax.tools.ToolProvider;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

import static org.assertj.core.api.Assertions.assertThat;

/** Changes of logic that leave every view's text as it was. */
@Tag("thorough")
class ChangedLogicITCase extends SqlTestBase {
    @TempDir private Path build;

    private void define(String query) {
        db.execute(
                "CREATE TABLE src (id int, at_time timestamptz); INSERT INTO src VALUES (1, '2020-03-02 03:00:00+00')");
        sql(
                "CREATE VIEW v AS "
                        + query
                        + ";\nCREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'v');\nCREATE TABLE s WITH ('load.kind' = 'stage', 'load.from' = 'v', 'load.cursor' = 'id');\nCALL sys.run_all()");
    }

    /** The function's own class is the same for each factor. */
    private String jarThatMultipliesBy(int factor) throws IOException {
        Path source =
                Files.writeString(
                        build.resolve("Scaled.java"),
                        """
    package pay;
    public class Scaled extends org.apache.flink.table.functions.ScalarFunction {
      public Integer eval(Integer n) { return n * Factor.get(); }
    }
    class Factor { static int get() { return %d; } }"""
                                .formatted(factor));
        assertThat(
                        ToolProvider.getSystemJavaCompiler()
                                .run(
                                        null,
                                        null,
                                        null,
                                        "-proc:none",
                                        "-d",
                                        build.toString(),
                                        source.toString()))
                .isZero();
        Path jar = build.resolve(factor + ".jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (String file : List.of("pay/Scaled.class", "pay/Factor.class")) {
                out.putNextEntry(new JarEntry(file));
                Files.copy(build.resolve(file), out);
            }
        }
        return jar.toString();
    }

    @Test
    void aFunctionsNewCodeRebuildsAFactAndStopsAStage() throws IOException {
        String function = "CREATE FUNCTION scaled AS 'pay.Scaled' USING JAR '%s'";
        sql(function.formatted(jarThatMultipliesBy(2)));
        define("SELECT id, scaled(id) AS n FROM src");
        assertThat(load("t").way()).isEqualTo("nothing changed");

        flink = environment("dw");
        sql("DROP FUNCTION scaled;\n" + function.formatted(jarThatMultipliesBy(3)));
        load("t");

        assertThat(db.rows("SELECT n FROM t")).containsExactly("3");
        assertRefused(Kind.INVALID, () -> load("s"), "The logic of", "a function");
    }

    @Test
    void aSettingCountsWhereItBearsOnTheRows() {
        define("SELECT id, CAST(at_time AS DATE) AS d FROM src");
        flink.getConfig().set("parallelism.default", "1");
        assertThat(load("t").way()).isEqualTo("nothing changed");

        flink.getConfig().set("table.local-time-zone", "UTC");
        load("t");

        assertThat(db.rows("SELECT d FROM t")).containsExactly("2020-03-02");
        assertRefused(Kind.INVALID, () -> load("s"), "time zone");
        flink.getConfig().set("table.exec.legacy-cast-behaviour", "ENABLED");
        assertRefused(Kind.INVALID, () -> load("s"), "legacy-cast-behaviour");
    }

    @Test
    void aConnectorsOptionCountsUnlessItOnlySaysHowToRead() {
        sql(
                "CREATE TABLE remote (id INT, twice AS id * 2) WITH ('connector' = 'counting');\nCREATE TABLE s WITH ('load.kind' = 'stage', 'load.from' = 'remote', 'load.cursor' = 'id')");
        CountingConnector.rows = 1;
        load("s");

        sql("ALTER TABLE remote SET ('http.request-timeout' = '1 min', 'scan.fetch-size' = '9')");
        assertThat(load("s").rowsRead()).isZero();
        sql(
                "ALTER TABLE remote SET ('csv.null-literal' = '-');\nALTER TABLE remote MODIFY twice AS id + 2");
        assertRefused(Kind.INVALID, () -> load("s"), "the options of", "the column twice");
    }

    @Test
    void loadsAreOrderedByWhatViewsReadAndNotByWhatLooksLikeAName() {
        db.execute("CREATE TABLE src (id int); INSERT INTO src VALUES (1)");
        sql(
                """
    CREATE TABLE `z;y` WITH ('load.kind' = 'stage', 'load.from' = 'src');
    CREATE VIEW inner_view AS SELECT id FROM src WHERE id IN (SELECT id FROM `z;y`);
    CREATE VIEW v AS WITH a AS (SELECT id, '`dw`.`%s`.`a`' AS s FROM inner_view) SELECT * FROM a;
    CREATE TABLE a WITH ('load.kind' = 'fact', 'load.from' = 'v');"""
                        .formatted(schema));

        assertThat(IncrementalLoads.of(flink).runAll())
                .extracting(LoadResult::rowsInserted)
                .containsExactly(1L, 1L);
    }

    @Test
    void readingAPlanLeavesTheJobsSettingsAlone() {
        define("SELECT a.id FROM src a JOIN src b ON a.id = b.id");

        assertThat(Cluster.JOBS.get(Cluster.JOBS.size() - 1).toMap())
                .containsEntry("table.optimizer.multiple-input-enabled", "true")
                .containsEntry("table.optimizer.adaptive-broadcast-join.strategy", "auto");
    }
}
