package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Wait;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/** A run of many reports side by side, in a real process. */
@Tag("thorough")
class ManyReportsITCase {
    private static final int REPORTS = 25;
    private static final int ROWS = 200;
    private static final int STOPS = Math.max(2, Integer.getInteger("e2e.kills", 0) / 10);

    @AutoClose private final Payroll payroll = new Payroll(1);
    @AutoClose private Pipeline pipeline;

    private final List<Report> reports = new ArrayList<>();

    @Tag("kills")
    @ParameterizedTest
    @EnumSource
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void stoppedAtRandomMomentsEveryTableIsWholeAndStatusSaysSo(Warehouse.Kind kind)
            throws Exception {
        writeFile(kind);
        Random random = new Random(Long.getLong("e2e.seed", 1) + kind.ordinal());
        for (int version = 1; version <= STOPS; version++) {
            setEveryRowTo(version);
            payroll.tenant.clearRequests();
            // The last report never answers, so the run can't end before it is stopped.
            payroll.tenant
                    .faults()
                    .when(
                            request ->
                                    request.path().endsWith("/R" + (REPORTS - 1))
                                            && !request.isSchema(),
                            Fault.stallBeforeHeaders());
            Child run = pipeline.launch("run", "many.yml");
            payroll.tenant.awaitRequest(1 + random.nextInt(2 * REPORTS - 1), Wait.DEADLINE);
            run.endsWithin(Duration.ofMillis(random.nextInt(300)));
            if (version % 2 == 0) {
                Child.run("kill", "-TERM", String.valueOf(run.pid()));
            } else {
                run.kill();
            }
            assertThat(run.awaitExit()).as("%s", run).isIn(128 + 9, 128 + 15);
            payroll.tenant.faults().clear();

            for (String table :
                    pipeline.warehouse.tables("fin").stream()
                            .filter(name -> name.matches("r\\d+"))
                            .toList()) {
                versionOf(table);
            }
            assertThat(pipeline.launch("status", "many.yml", "--format=csv").awaitStatus(1).out())
                    .containsPattern("fin.r" + (REPORTS - 1) + ",failed,.*did not finish");
        }

        pipeline.launch("run", "many.yml").awaitSuccess();
        for (int report = 0; report < REPORTS; report++) {
            assertThat(versionOf("r" + report)).isEqualTo(String.valueOf(STOPS));
        }
        pipeline.launch("status", "many.yml").awaitSuccess();
    }

    @Test
    void onAClusterEachJobKeepsToItsLease() throws Exception {
        writeFile(Warehouse.Kind.POSTGRESQL);
        setEveryRowTo(1);
        payroll.tenant.limits().latency(Duration.ofSeconds(1), Duration.ZERO);
        // However slowly jobs start, the first report is still running when the second begins.
        AtomicInteger asked = new AtomicInteger();
        payroll.tenant.faults().when(request -> !request.isSchema(), 1, Fault.stallBeforeHeaders());
        payroll.tenant.afterRequest(
                request -> {
                    if (!request.isSchema() && asked.incrementAndGet() == 1) {
                        payroll.tenant.faults().awaitStalled(1).release();
                    }
                });
        try (Cluster cluster =
                Cluster.of(Flink.V2_2)
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .environment("WAREHOUSE_PASSWORD", TestPostgres.PASSWORD)
                        .start()) {
            pipeline.launch(
                            "run",
                            "many.yml",
                            "--table=r0,r1,r2,r3",
                            "--cluster",
                            cluster.rest().address)
                    .awaitSuccess();
        }
        assertThat(payroll.tenant.peakConcurrency()).isBetween(2, 3);
        assertThat(versionOf("r3")).isEqualTo("1");
    }

    private void writeFile(Warehouse.Kind kind) throws Exception {
        pipeline = new Pipeline(payroll, kind);
        StringBuilder file =
                new StringBuilder(
                        """
        connections:
          wd: {username: %s, password: '${env:WORKDAY_PASSWORD}', http.max-concurrent-requests: 3}
        resources:
          pipelines:
            many:
              schema: fin
              ingestion_definition:
                connection_name: wd
                table_configuration: {primary_keys: id}
                objects:
        """
                                .formatted(payroll.tenant.signIn().username()));
        for (int i = 0; i < REPORTS; i++) {
            reports.add(
                    payroll.tenant.addReport(
                            Report.named("R" + i)
                                    .columns(Column.text("id"), Column.text("version"))
                                    .key("id")
                                    .build()));
            file.append(
                    "          - report: {source_url: '%s', destination_table: r%d}\n"
                            .formatted(reports.get(i).url(), i));
        }
        Files.writeString(pipeline.folder.resolve("many.yml"), file);
    }

    private void setEveryRowTo(int version) {
        reports.forEach(
                report ->
                        IntStream.range(0, ROWS)
                                .forEach(
                                        id ->
                                                report.put(
                                                        ReportRow.of(
                                                                "id",
                                                                "k" + id,
                                                                "version",
                                                                String.valueOf(version)))));
    }

    /** Fails unless the table has every row, all of one version. */
    private String versionOf(String table) throws SQLException {
        List<String> versions = pipeline.warehouse.query("SELECT version FROM fin." + table);
        assertThat(versions).as(table).hasSize(ROWS).containsOnly(versions.get(0));
        return versions.get(0);
    }
}
