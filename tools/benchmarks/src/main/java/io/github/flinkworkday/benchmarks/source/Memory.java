package io.github.flinkworkday.benchmarks.source;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/** Whether the heap stays flat as the data grows. A job that outgrows its heap fails. */
public final class Memory {
    private static final long LARGEST_RESPONSE_BYTES = 2L << 30;
    static final List<String> FOUR_COLUMNS =
            List.of("Journal_ID", "Journal_Date", "Amount", "Worker");

    private Memory() {}

    public static List<Figure> ofLargeResponse(Setting setting) throws Exception {
        long bytes = setting.rows(LARGEST_RESPONSE_BYTES);
        return List.of(
                Figure.of(
                        "Live heap, one response of " + Samples.count(bytes >> 20) + " MB",
                        liveHeap(readResponse(setting, bytes)),
                        "One of " + Samples.count(bytes / 10 >> 20) + " MB",
                        liveHeap(readResponse(setting, bytes / 10)),
                        Target.ANY_COST));
    }

    public static List<Figure> ofManyKeys(Setting setting) throws Exception {
        long many = setting.rows(10_000_000);
        long few = setting.rows(1_000_000);
        SmallHeap.Outcome baseline = poll(setting, few);
        SmallHeap.Outcome outcome = poll(setting, many);
        String work = ", polling " + Samples.count(many) + " keys on RocksDB";
        String fewer = Samples.count(few) + " keys";
        return List.of(
                Figure.of(
                        "Live heap" + work,
                        liveHeap(outcome),
                        fewer,
                        liveHeap(baseline),
                        Target.ANY_COST),
                Figure.of(
                        "State" + work,
                        statePerKey(outcome),
                        fewer,
                        statePerKey(baseline),
                        Target.ANY_COST));
    }

    private static SmallHeap.Outcome readResponse(Setting setting, long bytes) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            long rows = (long) Math.ceil(bytes / bytesPerRow());
            Report journal = tenant.addReport(Samples.journal(rows, 1));
            SmallHeap.Outcome outcome =
                    run(
                            setting,
                            JournalJob.snapshot(tenant, journal),
                            JournalJob.ALL_COLUMNS.getFieldNames(),
                            rows);
            requireEqual(
                    "Requests",
                    tenant.requests().stream().filter(request -> !request.isSchema()).count(),
                    1);
            return outcome;
        }
    }

    private static SmallHeap.Outcome poll(Setting setting, long keys) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.addReport(Samples.journal(keys, 2));
            Map<String, String> options = JournalJob.since(Samples.firstDay(2), tenant, journal);
            options.put("scan.poll-interval", "10 s");
            return run(setting, options, FOUR_COLUMNS, keys);
        }
    }

    private static SmallHeap.Outcome run(
            Setting setting, Map<String, String> options, List<String> columns, long rows)
            throws Exception {
        SmallHeap.Outcome outcome =
                SmallHeap.run(setting.scratch(), new SmallHeap.Task(options, columns, rows));
        requireEqual("Rows read", outcome.totals(), Totals.ofJournal(rows));
        return outcome;
    }

    private static double bytesPerRow() throws IOException {
        int rows = 20_000;
        ByteArrayOutputStream sample = new ByteArrayOutputStream();
        Samples.journal(rows, 1).writeTo(sample, Format.JSON);
        return (double) sample.size() / rows;
    }

    private static Cost liveHeap(SmallHeap.Outcome outcome) {
        return new Cost(outcome.liveBytes() / (double) (1 << 20), "MB of " + SmallHeap.MEGABYTES);
    }

    private static Cost statePerKey(SmallHeap.Outcome outcome) {
        return new Cost((double) outcome.stateBytes() / outcome.totals().rows(), "bytes a key");
    }
}
