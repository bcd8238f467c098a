package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Job;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.PostgresSink;
import io.github.flinkworkday.e2e.support.Rows;
import io.github.flinkworkday.e2e.support.Sink;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.SampleSources;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.sql.Connection;
import java.time.LocalDate;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/** The same two jars on each version of Flink. Each reads another format, to run every decoder. */
@Tag("thorough")
class FlinkVersionsITCase {
    private static final String MANUAL = "docs/incremental-loads.md";

    @AutoClose private final Payroll payroll = new Payroll(5);
    @AutoClose private TestPostgres postgres;
    @AutoClose private Cluster cluster;

    @Test
    void flink120Polls() throws Exception {
        start(Flink.V1_20);
        pollAcrossASavepoint("xml");
        queryTheTenantAsACatalog();
    }

    /** Polling on this version has a test of its own. */
    @Test
    void flink22Loads() throws Exception {
        start(Flink.V2_2);
        runTheFirstLoadOfTheManual();
        loadAStageAndAFactTwice();
    }

    @Test
    void flink23PollsAndLoads() throws Exception {
        start(Flink.V2_3);
        pollAcrossASavepoint("csv");
        queryTheTenantAsACatalog();
        loadAStageAndAFactTwice();
    }

    private void start(Flink flink) throws Exception {
        postgres = TestPostgres.createDatabase();
        cluster =
                Cluster.of(flink)
                        .withSqlJars()
                        .oneTaskManager()
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .environment("WORKDAY_CLIENT_ID", payroll.tenant.signIn().clientId())
                        .environment(
                                "WORKDAY_CLIENT_SECRET", payroll.tenant.signIn().clientSecret())
                        .environment(
                                "WORKDAY_REFRESH_TOKEN", payroll.tenant.signIn().refreshToken())
                        .environment("DW_PASSWORD", TestPostgres.PASSWORD)
                        .start();
        assertThat(cluster.rest().get("/config").path("flink-version").asText())
                .startsWith(flink.version);
    }

    private void pollAcrossASavepoint(String format) throws Exception {
        Sink sink = new PostgresSink(postgres, "journal");
        Map<String, String> options = payroll.pollingOptions();
        options.put("url", payroll.report.baseUrl() + "?format=" + format);
        String script =
                Payroll.createTable("report", Payroll.SCHEMA_WITH_MEMO, options)
                        + sink.declaration()
                        + """
                        SET 'parallelism.default' = '2';
                        SET 'execution.checkpointing.interval' = '1 s';
                        INSERT INTO journal SELECT * FROM report;
                        """;
        Job job = cluster.submit(script).get(0);
        sink.awaitEqual(payroll, job, Payroll.COLUMNS);
        String savepoint = job.stopWithSavepoint(cluster.home.resolve("savepoints"));

        payroll.editAndDelete();
        script = script.replace("SELECT *", "SELECT id, posted, amount, TRIM(memo)");
        job =
                cluster.submit(
                                "SET 'execution.state-recovery.path' = '"
                                        + savepoint
                                        + "';\n"
                                        + script)
                        .get(0);
        sink.awaitEqual(payroll, job, Payroll.COLUMNS);
        job.cancel();
    }

    private void queryTheTenantAsACatalog() throws Exception {
        SampleSources.addTo(payroll.tenant, 1, 20, LocalDate.of(2025, 6, 30));
        String catalog = Docs.example("docs/catalog.md", "query").split(";\n")[0];

        String printed =
                cluster.sql(
                        catalog.replace("https://wd.example", payroll.tenant.baseUrl())
                                + """
        ;
        SET 'sql-client.execution.result-mode' = 'tableau';
        SET 'execution.runtime-mode' = 'batch';
        SELECT country FROM wd.wql.locations WHERE referenceID = 'L02';
        """);

        assertThat(printed).contains("Japan");
        assertThat(payroll.tenant.requests())
                .extracting(Request::query)
                .contains("SELECT referenceID, country FROM locations WHERE referenceID = 'L02'");
    }

    private String catalogOfTheManual() {
        return "SET 'sql-client.execution.result-mode' = 'tableau';\n"
                + Docs.example(MANUAL, "setting-up")
                        .replace("jdbc:postgresql://db/dw", postgres.url())
                        .replace("'etl'", "'" + TestPostgres.USERNAME + "'");
    }

    /** Its load follows an INSERT, for which the SQL client waits only when it is told to. */
    private void runTheFirstLoadOfTheManual() throws Exception {
        cluster.sql(catalogOfTheManual() + Docs.example(MANUAL, "first-load"));
        try (Connection connection = postgres.connect()) {
            assertThat(Rows.query(connection, "SELECT id FROM stage_orders")).containsExactly("1");
        }
    }

    private void loadAStageAndAFactTwice() throws Exception {
        String catalog = catalogOfTheManual();
        cluster.sql(
                catalog
                        + Payroll.createTable("report", Payroll.SCHEMA, payroll.options())
                        + load("stage_journal", "stage", "report", "posted")
                        + load("fact_journal", "fact", "stage_journal", "_loaded_at")
                        + "CALL sys.run_all();\n");
        assertFactEqualsTheReport();

        payroll.edit();
        payroll.tenant.clearRequests();
        cluster.sql(catalog + "CALL sys.run_all();\n");
        assertFactEqualsTheReport();
        assertThat(payroll.tenant.requests())
                .filteredOn(request -> !request.isSchema())
                .isNotEmpty()
                .allMatch(request -> !request.date("From").isBefore(payroll.lastDay.minusDays(2)));
    }

    private static String load(String table, String kind, String from, String cursor) {
        return Payroll.createTable(
                table,
                Payroll.SCHEMA,
                Map.of("load.kind", kind, "load.from", from, "load.cursor", cursor));
    }

    private void assertFactEqualsTheReport() throws Exception {
        try (Connection connection = postgres.connect()) {
            Rows.assertEqual(
                    Rows.query(connection, "SELECT id, posted, amount FROM fact_journal"),
                    payroll.expected(Payroll.COLUMNS));
        }
    }
}
