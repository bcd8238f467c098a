package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static java.util.stream.Collectors.joining;

/** First loads through WQL, as whole processes into DuckDB with a heap of 512 MB. */
public final class Queries {
    private static final long ROWS = 2_500_000;
    private static final long SLOW_ROWS = 800_000;
    private static final Duration PAGE_TIME = Duration.ofSeconds(2);
    private static final int YEARS = 2;

    private static final String FILE =
            """
            connections:
              workday: {oauth.client-id: %s, oauth.client-secret: %s, oauth.refresh-token: %s}
            resources:
              pipelines:
                payroll:
                  schema: payroll
                  ingestion_definition:
                    connection_name: workday
                    objects:
                      - report:
                          source_url: '%s'
                          destination_table: journal
                          table_configuration: {primary_keys: [Journal_ID]}
                          options:
            """;

    private Queries() {}

    /**
     * A report's JSON has no ids, so the query's instances are loaded as text too. XML has them.
     */
    public static List<Figure> besideReport(Setting setting, Format format) throws Exception {
        Pipeline.prepareLauncher(setting);
        long rows = setting.rows(ROWS);
        Totals totals = Totals.ofJournal(rows);
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.wql().serve(Samples.journal(rows, YEARS)).report();
            List<String> cursor =
                    List.of(
                            "cursor.column: Journal_Date",
                            "cursor.start: coalesce(current_offset(), date('%s'))"
                                    .formatted(Samples.firstDay(YEARS)),
                            "cursor.end: date('%s')".formatted(Samples.LAST_DAY));
            List<String> ofReport = new ArrayList<>(cursor);
            ofReport.addAll(
                    List.of("cursor.start-prompt: Date_Start", "cursor.end-prompt: Date_End"));
            List<String> ofQuery = new ArrayList<>(cursor);
            ofQuery.add(
                    "wql.query: SELECT %s FROM %s"
                            .formatted(fields(journal.columns()), journal.name()));
            if (format == Format.JSON) {
                instances("", journal.columns())
                        .forEach(path -> ofQuery.add("column.%s.type: STRING".formatted(path)));
            }
            return List.of(
                    Figure.of(
                            "`run`, %s rows through WQL, %s"
                                    .formatted(
                                            Samples.count(rows),
                                            format == Format.JSON ? "without ids" : "with ids"),
                            load(setting, tenant, tenant.wql().url(), ofQuery, totals),
                            "The report, as " + format,
                            load(
                                    setting,
                                    tenant,
                                    journal.baseUrl()
                                            + "?format="
                                            + format.name().toLowerCase(Locale.ROOT),
                                    ofReport,
                                    totals),
                            Target.costAtMost(1.3)));
        }
    }

    /** The rows are one result, so only its pages can be asked for at once. */
    public static List<Figure> ofSlowPages(Setting setting) throws Exception {
        Pipeline.prepareLauncher(setting);
        long rows = setting.rows(SLOW_ROWS);
        Totals totals = Totals.ofJournal(rows);
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.wql().serve(Samples.journal(rows, YEARS)).report();
            tenant.limits().latency(PAGE_TIME, Duration.ZERO);
            String query =
                    "wql.query: SELECT Journal_ID, Journal_Date, Amount FROM " + journal.name();
            List<Cost> costs = new ArrayList<>();
            for (int budget : List.of(4, 1)) {
                tenant.clearRequests();
                costs.add(
                        load(
                                setting,
                                tenant,
                                tenant.wql().url(),
                                List.of(query, "http.max-concurrent-requests: " + budget),
                                totals));
                requireEqual("Most requests at once", tenant.peakConcurrency(), budget);
            }
            return List.of(
                    Figure.of(
                            "`run`, %s rows in pages that take 2 s each, 4 at once"
                                    .formatted(Samples.count(rows)),
                            costs.get(0),
                            "One at a time",
                            costs.get(1),
                            Target.speedAtLeast(3)));
        }
    }

    private static String fields(List<Column> columns) {
        return columns.stream()
                .map(
                        column ->
                                column.members().isEmpty()
                                        ? column.name()
                                        : column.name() + "{" + fields(column.members()) + "}")
                .collect(joining(", "));
    }

    private static List<String> instances(String prefix, List<Column> columns) {
        List<String> paths = new ArrayList<>();
        for (Column column : columns) {
            if (column.type() == Column.Type.INSTANCE
                    || column.type() == Column.Type.MULTI_INSTANCE) {
                paths.add(prefix + column.name());
            }
            paths.addAll(instances(prefix + column.name() + ".", column.members()));
        }
        return paths;
    }

    private static Cost load(
            Setting setting, Tenant tenant, String url, List<String> options, Totals expected)
            throws Exception {
        String head =
                FILE.formatted(
                        tenant.signIn().clientId(),
                        tenant.signIn().clientSecret(),
                        tenant.signIn().refreshToken(),
                        url);
        Path file =
                Files.writeString(
                        setting.scratch().resolve("pipeline.yml"),
                        head + String.join("\n", options).indent(16));
        try (Databases databases = new Databases(setting, Engine.DUCKDB)) {
            Database warehouse = databases.create();
            Subprocess run =
                    Subprocess.run(
                            setting.scratch(),
                            List.of(
                                    setting.home().resolve("bin/flink-workday").toString(),
                                    "run",
                                    file.toString(),
                                    "--warehouse",
                                    warehouse.url()),
                            Map.of(
                                    "FLINK_WORKDAY_JAVA_OPTS",
                                    "-Xmx512m -XX:+ExitOnOutOfMemoryError"));
            List<Long> sums = warehouse.numbers(Totals.QUERY.formatted(Pipeline.TABLE));
            requireEqual(
                    "Rows loaded", new Totals(sums.get(0), sums.get(1), sums.get(2)), expected);
            return Cost.seconds(run.seconds());
        }
    }
}
