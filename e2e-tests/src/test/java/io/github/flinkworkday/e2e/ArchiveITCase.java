package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** The command line's archive, unpacked outside the checkout, wherever it is meant to run. */
@Tag("thorough")
class ArchiveITCase {
    @AutoClose private final Payroll payroll = new Payroll(5);
    @AutoClose private Pipeline pipeline;

    @Test
    void runsWithOnlyAJre(@TempDir Path folder) throws Exception {
        Path jre = folder.resolve("jre");
        Child.run(
                Child.jdkTool("jlink"),
                "--add-modules=java.se,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.unsupported",
                "--output=" + jre);
        assertThat(jre.resolve("bin/javac")).doesNotExist();

        loadAndQueryOn(jre.toString());
    }

    @Test
    void runsOnJava25() throws Exception {
        String home = System.getenv("TEST_JAVA_25_HOME");
        assumeTrue(home != null, "Set TEST_JAVA_25_HOME to run the command line on Java 25.");
        assertThat(Path.of(home, "release")).content().contains("JAVA_VERSION=\"25");

        loadAndQueryOn(home);
    }

    @ParameterizedTest(name = "with the sql jars in lib: {0}")
    @ValueSource(booleans = {true, false})
    void runsOnACluster(boolean withSqlJars) throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.POSTGRESQL);
        Cluster.Builder builder =
                Cluster.of(Flink.V2_2)
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .environment("WAREHOUSE_PASSWORD", TestPostgres.PASSWORD);
        try (Cluster cluster = (withSqlJars ? builder.withSqlJars() : builder).start()) {
            String address = cluster.rest().address;
            pipeline.runAndCompare("--cluster", address, "-Dparallelism.default=4");
            payroll.editAndDelete();
            pipeline.runAndCompare(
                    "--cluster",
                    address,
                    "--sweep",
                    "--from=" + payroll.firstDay,
                    "--to=" + payroll.lastDay);

            assertThat(cluster.rest().get("/overview").path("jobs-finished").asInt())
                    .isGreaterThanOrEqualTo(2);
        }
    }

    private void loadAndQueryOn(String javaHome) throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.environment.put("JAVA_HOME", javaHome);
        pipeline.environment.remove("FLINK_WORKDAY_JAVA_OPTS");
        pipeline.runAndCompare();

        Child query =
                pipeline.launch(
                                "sql",
                                "--format=csv",
                                "-e",
                                "SELECT COUNT(*) AS n FROM fin.journal")
                        .awaitSuccess();

        assertThat(query.out().lines()).containsExactly("n", "" + payroll.report.rowCount());
        assertThat(query.err()).as("no warning of the JVM's").doesNotContain("WARNING");
        assertThat(pipeline.temporary).isEmptyDirectory();
    }
}
