package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.pipeline.testing.Background;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Request;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.INTERRUPTED;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.testing.Fact.RESULT;
import static io.github.flinkworkday.pipeline.testing.Option.ONE_JOB_AT_A_TIME;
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

        assertThat(results(tryRun().expect(NEEDS_A_PERSON)))
                .containsOnly(entry("failed", 1L), entry("not tried", 24L));
        assertThat(tenant.signIn().failedSignIns()).isOne();
        assertThat(query("SELECT DISTINCT error_kind FROM fin._workday_runs"))
                .containsExactly("sign-in");
        check().expect(NEEDS_A_PERSON);
        assertThat(tenant.signIn().failedSignIns()).isEqualTo(2);
    }

    @Test
    void aSpentQuotaAndAMaintenancePageAreEachMetOnce() {
        manyReports(25, "http.max-concurrent-requests: 8, http.maintenance-timeout: 100 ms");
        tenant.faults().always(Fault.status(429).header("Retry-After", "86400"));
        assertThat(results(tryRun().expect(TRY_AGAIN)))
                .containsOnly(entry("failed", 1L), entry("not tried", 24L));
        assertThat(tenant.requests()).hasSize(1);

        tenant.faults().clear();
        tenant.faults().always(Fault.maintenancePage(503));
        assertThat(results(tryRun().expect(TRY_AGAIN)))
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
        Background running = new Background(this::tryRun).start();

        await().atMost(Duration.ofMinutes(3)).until(() -> tablesEnded() == 24);
        assertThat(tenant.peakConcurrency()).isBetween(2, 4);
        assertThat(status().expect(NEEDS_A_PERSON).text())
                .as("while the run is alive")
                .contains("fin.r0 never", "fin.r24 ok")
                .doesNotContain("failed");
        running.interrupt();

        assertThat(results(running.result().expect(INTERRUPTED)))
                .containsOnly(entry("done", 24L), entry("failed", 1L));
        assertThat(status().expect(NEEDS_A_PERSON).text())
                .containsPattern("fin.r0 failed: .*did not finish");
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
                        run(ONE_JOB_AT_A_TIME)
                                .messages()
                                .lines()
                                .filter(line -> line.contains("Reading")))
                .containsExactly(
                        "fin.r2: Reading the whole report.",
                        "fin.r1: Reading the whole report.",
                        "fin.r0: Reading the whole report.");
    }

    private static Map<String, Long> results(Result result) {
        return result.summaries(RESULT).stream()
                .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
    }
}
