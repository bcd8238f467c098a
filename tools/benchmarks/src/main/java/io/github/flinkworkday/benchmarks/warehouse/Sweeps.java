package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.Tenant;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/**
 * What the nights after a first load cost, with no option set: in rows read, files written and
 * memory.
 */
public final class Sweeps {
    private static final int ROWS_A_DAY = 120;
    private static final int YEARS = 5;
    private static final int MANY_YEARS = 20;
    private static final Pattern LIVE_BYTES = Pattern.compile("Total +\\d+ +(\\d+)");
    private static final Pattern WRITTEN =
            Pattern.compile("\"(inserted|updated|deleted)\" *: *(\\d+)");
    private static final String FILE =
            """
            resources:
              pipelines:
                payroll:
                  schema: payroll
                  ingestion_definition:
                    connection_name: workday
                    objects:
                      - report:
                          source_url: %s
                          destination_table: journal
                          table_configuration:
                            primary_keys: [Journal_ID]
                            sequence_by: [Journal_Date]
                            workday_report_parameters:
                              parameters:
                                Date_Start: '{ coalesce(current_offset(), date("%s")) }'
                                Date_End: '{ current_date() }'
            """;

    private final Setting setting;
    private final Tenant tenant;
    private final Report journal;
    private final Path folder;
    private final String warehouse;
    private final LocalDate firstDay;
    private final long rows;
    private LocalDate today = Samples.LAST_DAY;

    private Sweeps(Setting setting, Tenant tenant, int years, String warehouse) throws IOException {
        this.setting = setting;
        this.tenant = tenant;
        this.warehouse = warehouse;
        this.firstDay = Samples.firstDay(years);
        this.rows = setting.rows(ROWS_A_DAY * 366L * years);
        this.folder = Files.createTempDirectory(setting.scratch(), "nights-");
        this.journal = tenant.addReport(Samples.journal(rows, years));
        Files.writeString(folder.resolve("p.yml"), FILE.formatted(journal.url(), firstDay));
    }

    /** A quiet night, and one on which each day of each tier has lost a row. */
    public static List<Figure> rowsRead(Setting setting) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Sweeps table = new Sweeps(setting, tenant, YEARS, "payroll.duckdb");
            table.load();
            Cost quiet = table.quietNight();
            table.deleteARowOfEachDay();
            requireEqual("Rows were removed", table.night().getOrDefault("deleted", 0L) > 0, true);
            Cost all = new Cost(table.rows, "rows");
            return List.of(
                    Figure.of(
                            "Read by a night with no old delete",
                            quiet,
                            "Five years",
                            all,
                            Target.costAtMost(0.06)),
                    Figure.of(
                            "Read by a night with a delete on each old day",
                            table.served(),
                            "Five years",
                            all,
                            Target.costAtMost(0.13)));
        }
    }

    public static List<Figure> filesWritten(Setting setting, Lakes.Format format) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Sweeps table =
                    new Sweeps(
                            setting,
                            tenant,
                            YEARS,
                            format.name().toLowerCase(Locale.ROOT) + ":lake");
            table.load();
            Set<Path> loaded = table.dataFiles();
            table.quietNight();
            Set<Path> written = table.dataFiles();
            written.removeAll(loaded);
            return List.of(
                    Figure.of(
                            "Data files of a sweep that finds nothing, " + format,
                            new Cost(written.size(), "files"),
                            "The first load",
                            new Cost(loaded.size(), "files"),
                            Target.costAtMost(0)));
        }
    }

    public static List<Figure> memory(Setting setting) throws Exception {
        return List.of(
                Figure.of(
                        "Live heap of a night, %d years".formatted(MANY_YEARS),
                        liveHeap(setting, MANY_YEARS),
                        YEARS + " years",
                        liveHeap(setting, YEARS),
                        Target.costAtMost(1.2)));
    }

    /** The most that a full collection leaves, as each request arrives. */
    private static Cost liveHeap(Setting setting, int years) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Sweeps table = new Sweeps(setting, tenant, years, "payroll.duckdb");
            table.load();
            AtomicLong most = new AtomicLong();
            tenant.beforeRequest(request -> most.accumulateAndGet(table.liveBytes(), Math::max));
            table.quietNight();
            requireEqual("The heap was measured", most.get() > 0, true);
            return new Cost(most.get() / 1e6, "MB");
        }
    }

    private synchronized long liveBytes() {
        long run = ProcessHandle.current().children().findFirst().orElseThrow().pid();
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        try {
            String histogram =
                    Subprocess.run(
                                    folder,
                                    List.of(jcmd, String.valueOf(run), "GC.class_histogram"),
                                    Map.of())
                            .output();
            return Long.parseLong(
                    LIVE_BYTES.matcher(histogram).results().findFirst().orElseThrow().group(1));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void load() throws IOException, InterruptedException {
        Pipeline.prepareLauncher(setting);
        requireEqual("Rows loaded", run().getOrDefault("inserted", 0L), rows);
    }

    private Cost quietNight() throws IOException, InterruptedException {
        Map<String, Long> counts = night();
        requireEqual("Rows written", counts, Map.of("inserted", 0L, "updated", 0L, "deleted", 0L));
        return served();
    }

    private Map<String, Long> night() throws IOException, InterruptedException {
        today = today.plusDays(1);
        return run();
    }

    private void deleteARowOfEachDay() {
        Map<LocalDate, String> firstOfDay = new HashMap<>();
        for (ReportRow row : journal.rows()) {
            firstOfDay.putIfAbsent(
                    row.get("Journal_Date", LocalDate.class), row.get("Journal_ID", String.class));
        }
        // A row of the oldest day would raise the question about purges, and the last day is
        // the increment's, which is no tier.
        firstOfDay.remove(firstDay);
        firstOfDay.remove(Samples.LAST_DAY);
        Set<String> gone = Set.copyOf(firstOfDay.values());
        journal.hideRows(row -> gone.contains(row.get("Journal_ID", String.class)));
    }

    /** Gives the rows that it inserted, updated and deleted. */
    private Map<String, Long> run() throws IOException, InterruptedException {
        tenant.clearRequests();
        List<String> command =
                List.of(
                        Pipeline.launcher(setting),
                        "run",
                        "p.yml",
                        "--warehouse",
                        warehouse,
                        "--today",
                        today.toString(),
                        "--format",
                        "json");
        Map<String, String> signIn =
                Map.of(
                        "WORKDAY_USERNAME",
                        tenant.signIn().username(),
                        "WORKDAY_PASSWORD",
                        tenant.signIn().password());
        Map<String, Long> counts = new HashMap<>();
        String updates = Subprocess.run(folder, command, signIn).output();
        for (MatchResult count : WRITTEN.matcher(updates).results().toList()) {
            counts.merge(count.group(1), Long.valueOf(count.group(2)), Long::sum);
        }
        return counts;
    }

    private Cost served() {
        return new Cost(tenant.requests().stream().mapToLong(Request::rows).sum(), "rows");
    }

    private Set<Path> dataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("lake/payroll/journal"))) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .collect(Collectors.toCollection(HashSet::new));
        }
    }
}
