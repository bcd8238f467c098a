package io.github.flinkworkday.benchmarks.source;

import io.github.flinkworkday.benchmarks.LocalFlink;
import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;

/** How well a first load is cut into requests. */
public final class Windows {
    private static final long ROWS = 100_000;
    private static final int WARM_UPS = 5;
    private static final Duration FIXED_COST = Duration.ofMillis(250);
    private static final Duration COST_PER_ROW = Duration.ofNanos(500_000);

    private Windows() {}

    public static List<Figure> inParallel(Setting setting) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.addReport(Samples.journal(setting.rows(ROWS), 2));
            Map<String, String> windows = JournalJob.since(Samples.firstDay(2), tenant, journal);
            windows.put("http.max-concurrent-requests", "8");
            // Otherwise whichever went first would pay for loading and compiling Flink.
            for (int round = 0; round < WARM_UPS; round++) {
                load(journal, windows);
            }

            tenant.clearRequests();
            tenant.limits().latency(FIXED_COST, COST_PER_ROW);
            Cost parallel = load(journal, windows);
            requireEqual("Requests at once", tenant.peakConcurrency(), 8);
            Cost single = load(journal, JournalJob.snapshot(tenant, journal));
            return List.of(
                    Figure.of(
                            "First load, "
                                    + count(journal.rowCount())
                                    + " rows in two years, 8 requests at once",
                            parallel,
                            "One request",
                            single,
                            Target.speedAtLeast(6)));
        }
    }

    public static List<Figure> overEmptyYears(Setting setting) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.addReport(Samples.journal(setting.rows(ROWS), 1));
            Map<String, String> options = JournalJob.since(Samples.firstDay(10), tenant, journal);
            load(journal, options);
            Cost automatic = reportRuns(tenant);

            tenant.clearRequests();
            options.put("scan.window-size", "31 d");
            load(journal, options);
            Cost monthly = reportRuns(tenant);
            return List.of(
                    Figure.of(
                            "First load, "
                                    + count(journal.rowCount())
                                    + " rows in the last of ten years",
                            automatic,
                            "Monthly windows",
                            monthly,
                            Target.costAtMost(1.0 / 3)));
        }
    }

    private static Cost load(Report journal, Map<String, String> options) throws Exception {
        JobExecutionResult result =
                JournalJob.start(
                                LocalFlink.settings(RuntimeExecutionMode.BATCH),
                                options,
                                JournalJob.ALL_COLUMNS.getFieldNames())
                        .getJobExecutionResult()
                        .get();
        requireEqual("Rows read", JournalJob.totals(), Totals.ofJournal(journal.rowCount()));
        return Cost.seconds(result.getNetRuntime() / 1e3);
    }

    private static Cost reportRuns(Tenant tenant) {
        return new Cost(
                tenant.requests().stream().filter(request -> !request.isSchema()).count(),
                "requests");
    }
}
