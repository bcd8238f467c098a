package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

/** Many reports in one run, under one budget. */
@Tag("thorough")
class WholeTenantITCase extends PipelineTestBase {
    @Test
    void aWrongPasswordIsSentOnceEvenIfXsdsAreServedToAnyone() {
        manyReports(25, "http.max-concurrent-requests: 8");
        tenant.faults().when(Request::isSchema, Fault.status(404));
        tenant.signIn().changePassword("another");

        assertThat(results(command("run").expect(1)))
                .containsOnly(entry("failed", 1L), entry("not tried", 24L));
        assertThat(tenant.signIn().failedSignIns()).isOne();
        assertThat(query("SELECT DISTINCT error_kind FROM fin._workday_runs"))
                .containsExactly("sign-in");
        command("check").expect(1);
        assertThat(tenant.signIn().failedSignIns()).isEqualTo(2);
    }

    @Test
    void aSpentQuotaAndAMaintenancePageAreEachMetOnce() {
        manyReports(25, "http.max-concurrent-requests: 8, http.maintenance-timeout: 100 ms");
        tenant.faults().always(Fault.status(429).header("Retry-After", "86400"));
        assertThat(results(command("run").expect(75)))
                .containsOnly(entry("failed", 1L), entry("not tried", 24L));
        assertThat(tenant.requests()).hasSize(1);

        tenant.faults().clear();
        tenant.faults().always(Fault.maintenancePage(503));
        assertThat(results(command("run").expect(75)))
                .containsOnly(entry("failed", 1L), entry("not tried", 24L));
        assertThat(tenant.requests().stream().map(Request::path).distinct())
                .as("the reports that waited for its end")
                .hasSize(1);
    }

    @Test
    void maintenanceThatEndsLetsAllGoOn() {
        manyReports(6, "http.max-concurrent-requests: 3");
        tenant.faults().next(20, Fault.maintenanceRedirect());
        assertThat(results(run())).containsOnly(entry("done", 6L));
    }

    @Test
    void aReportThatNeverAnswersDelaysNoOtherAndAnInterruptLeavesATrace() throws Exception {
        manyReports(25, "http.max-concurrent-requests: 4");
        tenant.faults()
                .when(
                        request -> !request.isSchema() && request.path().endsWith("/R0"),
                        Fault.stallBeforeHeaders());
        FutureTask<Cli.Result> running = new FutureTask<>(() -> command("run"));
        Thread thread = new Thread(running);
        thread.start();

        await().atMost(Duration.ofMinutes(3)).until(() -> cli.errSoFar().contains("(24 of 25)"));
        assertThat(tenant.peakConcurrency()).isBetween(2, 4);
        assertThat(cli.run("status", "p.yml", "--format", "csv").expect(1).out())
                .as("while the run is alive")
                .contains("fin.r0,never,", "fin.r24,ok,")
                .doesNotContain("failed");
        thread.interrupt();

        assertThat(results(running.get().expect(130)))
                .containsOnly(entry("done", 24L), entry("failed", 1L));
        assertThat(command("status").expect(1).out())
                .containsPattern("fin.r0,failed,.*did not finish");
    }

    @Test
    void theRateHoldsForAllReportsTogetherWithTheirXsdsAndTokens() {
        List<Long> arrivals = new CopyOnWriteArrayList<>();
        tenant.beforeRequest(request -> arrivals.add(System.nanoTime()));
        manyReports(
                5,
                "http.max-requests-per-minute: 300, oauth.client-id: '%s', oauth.client-secret: '%s', oauth.refresh-token: '%s'"
                        .formatted(
                                tenant.signIn().clientId(),
                                tenant.signIn().clientSecret(),
                                tenant.signIn().refreshToken()));
        long began = System.nanoTime();
        run();
        assertThat(tenant.tokenRequests()).hasSize(1);
        assertThat(arrivals).hasSize(10);
        // A lower bound, which holds on the slowest machine too.
        IntStream.range(0, 10)
                .forEach(
                        i ->
                                assertThat(Duration.ofNanos(arrivals.get(i) - began))
                                        .isGreaterThanOrEqualTo(Duration.ofMillis(200L * (i + 1))));
    }

    @Test
    void theReportsThatTookLongestStartFirst() {
        manyReports(3, "http.max-concurrent-requests: 1");
        run();
        query(
                "UPDATE fin._workday_runs SET started_at = started_at - INTERVAL 1 MINUTE * CAST(table_name[2] AS int)");
        assertThat(
                        run("-D", "parallelism.default=16")
                                .err()
                                .lines()
                                .filter(line -> line.contains("Reading")))
                .containsExactly(
                        Stream.of(2, 1, 0)
                                .map(
                                        i ->
                                                clock.instant().truncatedTo(ChronoUnit.SECONDS)
                                                        + " fin.r"
                                                        + i
                                                        + ": Reading the whole report.")
                                .toArray(String[]::new));
    }

    @Test
    void describeTakesManyUrlsAndAppendsWithoutDisturbingTheFile() throws IOException {
        put("A 03-02 1", "B 03-05 2");
        List<String> urls =
                Stream.of("Second", "Third")
                        .map(
                                name ->
                                        tenant.addReport(journalNamed(name))
                                                .put(ReportRow.of("Line_ID", "x"))
                                                .url())
                        .toList();
        Cli.Result described =
                cli.run(
                                "describe",
                                journal.url(),
                                journal.url().replace("Journal", "Gone"),
                                urls.get(0),
                                "--pipeline")
                        .expect(1);
        assertThat(described.err()).contains("Gone: ", "404");
        String file =
                ("# Ours.\n"
                                + described.out().replace("objects:", "objects:   # newest last")
                                + "\n# The end.\nx-note: kept\n")
                        .replace("\n", "\r\n");
        cli.write("p.yml", file);

        assertThat(
                        cli.ok(
                                        "describe",
                                        urls.get(0),
                                        urls.get(1),
                                        journal.url() + "&From=2026-03-04",
                                        "--append",
                                        "p.yml")
                                .err())
                .contains("already, for workday.second", "Added 2 reports");
        assertThat(List.of(Files.readString(folder.resolve("p.yml")).split("(?<=\n)")))
                .containsSubsequence(file.split("(?<=\n)"))
                .endsWith("\r\n", "# The end.\r\n", "x-note: kept\r\n");
        assertThat(run().lines().stream().skip(1).map(line -> line.split(",")[0]))
                .containsExactly(
                        "workday.journal", "workday.second", "workday.third", "workday.journal_2");
    }

    private static Map<String, Long> results(Cli.Result result) {
        return result.lines().stream()
                .skip(1)
                .collect(Collectors.groupingBy(line -> line.split(",")[2], Collectors.counting()));
    }
}
