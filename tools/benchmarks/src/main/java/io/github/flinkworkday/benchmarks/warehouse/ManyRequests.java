package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.Tenant;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static java.util.stream.Collectors.joining;

/** Runs of many reports, and of many partitions, as whole processes into DuckDB. */
public final class ManyRequests {
    private static final int SNAPSHOTS = 24;
    private static final int BUDGET = 8;
    private static final int PER_MINUTE = 1200;
    private static final Duration REPORT_TIME = Duration.ofSeconds(10);
    private static final int ROWS_EACH = 100;
    private static final LocalDate FIRST_DAY = LocalDate.of(2020, 1, 1);
    private static final String FILE =
            """
      connections:
        workday: {http.max-concurrent-requests: %s, http.max-requests-per-minute: %s}
      resources:
        pipelines:
          hr:
            schema: hr
            ingestion_definition:
              connection_name: workday
              objects: [%s]
      """;
    private static final String REPORT =
            "{report: {source_url: '%s', table_configuration: {primary_keys: [ID]}, options: {%s}}}";

    private ManyRequests() {}

    public static List<Figure> ofSnapshots(Setting setting) throws Exception {

        Pipeline.prepareLauncher(setting);

        try (Tenant tenant = Samples.tenant()) {
            tenant.limits().latency(REPORT_TIME, Duration.ZERO);
            String reports =
                    IntStream.range(0, SNAPSHOTS)
                            .mapToObj(n -> tenant.addReport(workers("R" + n)))
                            .map(report -> REPORT.formatted(report.url(), ""))
                            .collect(joining(", "));
            String count =
                    IntStream.range(0, SNAPSHOTS)
                            .mapToObj(n -> "(SELECT count(*) FROM hr.R" + n + ")")
                            .collect(joining(" + ", "SELECT ", ""));
            Cost ours =
                    load(
                            setting,
                            tenant,
                            FILE.formatted(BUDGET, PER_MINUTE, reports),
                            count,
                            SNAPSHOTS);
            requireEqual("Requests, with those for XSDs", tenant.requests().size(), 2 * SNAPSHOTS);
            requireEqual("Most requests at once", tenant.peakConcurrency(), BUDGET);
            requireRate(tenant.requests().stream().map(Request::time).sorted().toList());
            return List.of(
                    Figure.of(
                            "`run`, 24 snapshots that take 10 s each, 8 at once",
                            ours,
                            "One at a time",
                            load(
                                    setting,
                                    tenant,
                                    FILE.formatted(1, PER_MINUTE, reports),
                                    count,
                                    SNAPSHOTS),
                            Target.speedAtLeast(6)));
        }
    }

    public static List<Figure> ofPartitions(Setting setting) throws Exception {
        Pipeline.prepareLauncher(setting);
        try (Tenant tenant = Samples.tenant()) {
            String url = tenant.addReport(workers("Headcount")).url();
            BestTimes times =
                    BestTimes.of(
                            2,
                            () -> partitions(setting, tenant, url, 1000),
                            () -> partitions(setting, tenant, url, 100));
            return List.of(
                    times.figure(
                            "`run`, first load of 1,000 partitions",
                            "100 partitions",
                            Target.costAtMost(11)));
        }
    }

    private static double partitions(Setting setting, Tenant tenant, String url, int count)
            throws Exception {
        String options =
                "partition.day.prompt: On, partition.day.every: day, partition.day.from: %s, partition.day.to: %s"
                        .formatted(FIRST_DAY, FIRST_DAY.plusDays(count - 1));
        return load(
                        setting,
                        tenant,
                        FILE.formatted(BUDGET, 600_000, REPORT.formatted(url, options)),
                        "SELECT count(*) FROM hr.Headcount",
                        count)
                .amount();
    }

    private static Report workers(String name) {
        Report report =
                Report.named(name)
                        .columns(Column.text("ID"), Column.text("Title"), Column.decimal("Salary"))
                        .key("ID")
                        .prompts(Prompt.asOf("On"))
                        .build();
        IntStream.range(0, ROWS_EACH)
                .forEach(
                        n ->
                                report.hire(
                                        FIRST_DAY,
                                        ReportRow.of(
                                                "ID", "W" + n, "Title", "Clerk", "Salary",
                                                1000 + n)));
        return report;
    }

    private static Cost load(
            Setting setting, Tenant tenant, String file, String countQuery, long responses)
            throws Exception {
        try (Databases databases = new Databases(setting, Engine.DUCKDB)) {
            Database warehouse = databases.create();
            Path path = Files.writeString(setting.scratch().resolve("pipeline.yml"), file);
            Subprocess run =
                    Subprocess.run(
                            setting.scratch(),
                            List.of(
                                    setting.home().resolve("bin/flink-workday").toString(),
                                    "run",
                                    path.toString(),
                                    "--warehouse",
                                    warehouse.url()),
                            Map.of(
                                    "FLINK_WORKDAY_JAVA_OPTS",
                                    "-Xmx512m",
                                    "WORKDAY_USERNAME",
                                    tenant.signIn().username(),
                                    "WORKDAY_PASSWORD",
                                    tenant.signIn().password()));
            requireEqual(
                    "Rows loaded", warehouse.numbers(countQuery).get(0), responses * ROWS_EACH);
            return Cost.seconds(run.seconds());
        }
    }

    /** By the second, since single arrivals jitter. */
    private static void requireRate(List<Instant> arrivals) {
        long most =
                arrivals.stream()
                        .mapToLong(
                                from ->
                                        arrivals.stream()
                                                .filter(
                                                        time ->
                                                                !time.isBefore(from)
                                                                        && time.isBefore(
                                                                                from.plusSeconds(
                                                                                        1)))
                                                .count())
                        .max()
                        .orElse(0);
        requireEqual(
                "Requests in a second beyond the rate", Math.max(0, most - PER_MINUTE / 60), 0L);
    }
}
