package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Folders;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Wait;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.OtherEngine;
import io.github.flinkworkday.testing.TestRestCatalog;
import io.github.flinkworkday.testing.TestS3;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

import static org.assertj.core.api.Assertions.assertThat;

/** The packaged command line writes lakes, and PyIceberg or deltalake reads them. */
@Tag("thorough")
class LakeITCase {
    private static final int KILLS_PER_LAKE = Integer.getInteger("e2e.kills", 4) / 4;
    private static final int SIGKILL_STATUS = 128 + 9;

    enum Lake {
        ICEBERG,
        DELTA,
        REST_ON_S3,
        DELTA_ON_S3
    }

    @AutoClose private final Payroll payroll = new Payroll(20, LocalDate.now().minusDays(300));
    @AutoClose private Pipeline pipeline;
    @AutoClose private TestRestCatalog rest;
    private final Map<String, String> secrets =
            Map.of(
                    "CATALOG_SECRET",
                    TestRestCatalog.CLIENT_SECRET,
                    "STORE_KEY",
                    TestS3.KEY,
                    "STORE_SECRET",
                    TestS3.SECRET,
                    "AWS_EC2_METADATA_DISABLED",
                    "true");
    private OtherEngine reader;

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void theDatabricksBundleRunsAndOtherReadersSeeEveryType(Lake lake) throws Exception {
        begin(lake);
        Report report =
                payroll.tenant.addReport(
                        Report.named("Types")
                                .columns(
                                        Column.text("Line_ID"),
                                        Column.date("Posted"),
                                        Column.decimal("Amount"),
                                        Column.bool("Open"),
                                        Column.dateTime("Changed"),
                                        Column.instance("Cost-Center"),
                                        Column.group(
                                                "Lines_group",
                                                Column.text("Memo"),
                                                Column.decimal("Share"),
                                                Column.date("Due")))
                                .prompts(
                                        Prompt.dateFrom("From", "Posted"),
                                        Prompt.dateTo("To", "Posted"))
                                .build());
        report.add(
                ReportRow.of(
                                "Line_ID",
                                "Zoë😀",
                                "Posted",
                                LocalDate.of(2024, 7, 1),
                                "Amount",
                                new BigDecimal("-99999999999999999999.000000000000000001"),
                                "Open",
                                true,
                                "Changed",
                                Instant.parse("2024-07-01T06:59:59.123Z"),
                                "Cost-Center",
                                "R&D")
                        .with(
                                "Lines_group",
                                List.of(
                                        ReportRow.of(
                                                "Memo",
                                                "a",
                                                "Share",
                                                new BigDecimal("0.5"),
                                                "Due",
                                                LocalDate.of(9999, 12, 31)),
                                        ReportRow.of("Memo", "b"))),
                ReportRow.of("Line_ID", "empty", "Posted", LocalDate.of(2024, 7, 2)));
        Path bundle =
                Files.writeString(
                        pipeline.folder.resolve("databricks.yml"),
                        Docs.example("docs/databricks.md", "bundle")
                                .replaceFirst("https://\\S+", report.url()));
        pipeline.environment.put("WORKDAY_USERNAME", payroll.tenant.signIn().username());
        Child run =
                pipeline.launch(
                                "run",
                                bundle.toString(),
                                "--warehouse",
                                pipeline.environment.remove("FLINK_WORKDAY_WAREHOUSE"))
                        .awaitSuccess();
        assertThat(run.err()).doesNotContainIgnoringCase("warning");

        String full =
                """
            Zoë😀 2024-07-01 -99999999999999999999.000000000000000001 true 2024-07-01 06:59:59.123000+00:00 R&D \
            [{"Memo": "a", "Share": "0.500000000000000000", "Due": "9999-12-31"}, {"Memo": "b", "Share": null, "Due": null}]""";
        // PyIceberg reads any NULL list of structs as an empty one.
        assertThat(reader.read())
                .isEqualTo(
                        new OtherEngine.Seen(
                                "2024-07-02",
                                lake == Lake.DELTA ? "1 2" : "",
                                List.of(
                                        full,
                                        "empty 2024-07-02 null null null null "
                                                + (lake == Lake.DELTA ? "null" : "[]"))));
        // These go by the files' statistics.
        assertThat(
                        reader.run(
                                        "where",
                                        "\"Posted\" <= '2024-07-01' AND \"Changed\" >= '2024-07-01T06:59:59.123+00:00' AND \"Line_ID\" = 'Zoë😀'")
                                .rows())
                .containsExactly(full);
    }

    @ParameterizedTest
    @EnumSource(names = {"REST_ON_S3", "DELTA_ON_S3"})
    void eachRunInANewFolderGoesOnFromTheMarkAndShowsNoSecret(Lake lake) throws Exception {
        begin(lake);
        StringBuilder shown = new StringBuilder(pipeline.start("run").awaitSuccess().err());
        for (int run = 0; run < 2; run++) {
            LocalDate day = payroll.addDay(5);
            payroll.tenant.clearRequests();
            try (Pipeline elsewhere = new Pipeline(payroll, Warehouse.Kind.DUCKDB)) {
                elsewhere.environment.putAll(secrets);
                elsewhere.warehouseEntry = pipeline.warehouseEntry;
                shown.append(elsewhere.start("run", "--verbose").awaitSuccess().err());
            }
            assertThat(
                            payroll.tenant.requests().stream()
                                    .filter(request -> !request.isSchema())
                                    .map(request -> request.date("From"))
                                    .min(LocalDate::compareTo))
                    .contains(day.minusDays(1));
        }
        assertThat(rows(reader.read())).isEqualTo(expected());
        shown.append(
                pipeline.launch(
                                "rewind",
                                "fin.journal",
                                payroll.firstDay.toString(),
                                "--file",
                                pipeline.file.toString(),
                                "--verbose")
                        .awaitSuccess()
                        .err());
        assertThat(
                        pipeline.start("maintain", "--keep", "1ms", "--format", "csv")
                                .awaitSuccess()
                                .out())
                .containsPattern("fin.journal,\\d,1,[1-9]");
        assertThat(reader.read())
                .returns(payroll.firstDay.toString(), OtherEngine.Seen::mark)
                .returns(expected(), LakeITCase::rows);
        assertThat(shown)
                .doesNotContain(
                        TestRestCatalog.CLIENT_SECRET, TestRestCatalog.TOKEN, TestS3.SECRET);
    }

    @Tag("kills")
    @ParameterizedTest
    @EnumSource
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void killedAtRandomMomentsOrRacingARival(Lake lake) throws Exception {
        begin(lake);
        Map<String, List<String>> reportByMark =
                new HashMap<>(Map.of(payroll.lastDay.toString(), expected()));
        pipeline.start("run").awaitSuccess();
        // From a run's last request to its end is when it writes.
        long writing =
                Duration.between(
                                payroll.tenant
                                        .requests()
                                        .get(payroll.tenant.requests().size() - 1)
                                        .time(),
                                Instant.now())
                        .toMillis();
        Random random = new Random(Long.getLong("e2e.seed", 1) + lake.ordinal());
        Map<String, Integer> moments = new TreeMap<>();
        for (int kills = 0; kills < KILLS_PER_LAKE; ) {
            String mark = payroll.addDay(200).toString();
            reportByMark.put(mark, expected());
            payroll.tenant.clearRequests();
            Child run = pipeline.start("run");
            payroll.tenant.awaitRequest(2, Wait.DEADLINE);
            writing =
                    run.endsWithin(Duration.ofMillis(random.nextLong(writing)))
                            ? writing * 9 / 10
                            : writing;
            run.kill();
            OtherEngine.Seen table = reader.read();
            assertThat(rows(table)).isEqualTo(reportByMark.get(table.mark()));
            assertThat(run.awaitExit()).as("%s", run).isIn(0, SIGKILL_STATUS);
            if (run.awaitExit() == SIGKILL_STATUS) {
                kills++;
                moments.merge(
                        table.mark().equals(mark) ? "after the commit" : "before the commit",
                        1,
                        Integer::sum);
            }
        }
        System.out.println(">> " + lake + ": " + moments);

        // Both have read the table's mark by the time they ask for rows.
        String mark = payroll.addDay(200).toString();
        payroll.tenant.faults().when(request -> !request.isSchema(), 2, Fault.stallBeforeHeaders());
        List<Child> rivals = List.of(pipeline.start("run"), pipeline.start("run"));
        payroll.tenant.faults().awaitStalled(2);
        payroll.tenant.faults().release();
        assertThat(rivals)
                .extracting(Child::awaitExit)
                .as("%s", rivals)
                .containsExactlyInAnyOrder(0, 75);
        pipeline.start("maintain", "--keep", "1ms").awaitSuccess();
        assertThat(reader.read())
                .returns(mark, OtherEngine.Seen::mark)
                .returns(expected(), LakeITCase::rows);
        assertThat(Folders.files(pipeline.temporary)).isEmpty();
    }

    @Test
    void taskManagersStageToTheTablesStorage() throws Exception {
        Cluster.Builder builder =
                Cluster.of(Flink.V2_2)
                        .oneTaskManager()
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password());
        secrets.forEach(builder::environment);
        TestS3.shared();
        try (Cluster cluster = builder.start()) {
            for (Lake lake : List.of(Lake.REST_ON_S3, Lake.DELTA_ON_S3)) {
                begin(lake);
                pipeline.start(
                                "run",
                                "--cluster",
                                cluster.rest().address,
                                "-Dparallelism.default=2")
                        .awaitSuccess();
                assertThat(rows(reader.read())).isEqualTo(expected());
            }
            assertThat(cluster.rest().get("/overview").path("jobs-finished").asInt())
                    .isGreaterThanOrEqualTo(2);
            assertThat(cluster.jobManager().out() + cluster.taskManagers().get(0).out())
                    .doesNotContain(
                            TestRestCatalog.CLIENT_SECRET, TestRestCatalog.TOKEN, TestS3.SECRET);
        }
    }

    @Test
    void aRunIntoAWarehouseOpensNoLakeJar() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        // The log names no jar for a class that comes from the archive.
        pipeline.environment.put("FLINK_WORKDAY_TUNING", "off");
        pipeline.environment.merge(
                "FLINK_WORKDAY_JAVA_OPTS", " -Xlog:class+load:file=classes.log", String::concat);
        pipeline.runAndCompare();
        assertThat(pipeline.folder.resolve("classes.log"))
                .content()
                .contains("/lib/duckdb_jdbc")
                .doesNotContain("/lib/lake/");
    }

    private void begin(Lake lake) throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.environment.putAll(secrets);
        if (lake == Lake.REST_ON_S3) {
            rest = new TestRestCatalog(Build.newFolder("catalog"), TestS3.shared());
            pipeline.warehouseEntry =
                    Docs.example("docs/lake-catalogs.md", "rest")
                            .replace("https://catalog.example", rest.uri);
            reader = OtherEngine.icebergAt(rest.properties());
        } else if (lake == Lake.DELTA_ON_S3) {
            String root = TestS3.shared().newRoot();
            pipeline.warehouseEntry =
                    Docs.example("docs/lake-catalogs.md", "s3")
                            .replace("https://store.example", TestS3.shared().endpoint)
                            .replace("s3://lake/workday", root);
            reader = OtherEngine.deltaAt(TestS3.shared(), root);
        } else {
            String format = lake.name().toLowerCase(Locale.ROOT);
            pipeline.environment.put("FLINK_WORKDAY_WAREHOUSE", format + ":lake");
            reader = OtherEngine.inFolder(format, pipeline.folder.resolve("lake"));
        }
    }

    private List<String> expected() {
        return payroll.report.table(Payroll.COLUMNS).stream()
                .map(
                        row ->
                                "%s %s %s"
                                        .formatted(
                                                row.get(0),
                                                row.get(1),
                                                ((BigDecimal) row.get(2))
                                                        .setScale(18)
                                                        .toPlainString()))
                .sorted()
                .toList();
    }

    private static List<String> rows(OtherEngine.Seen table) {
        return table.rows().stream().map(row -> row.replaceFirst(" Entry \\d+$", "")).toList();
    }
}
