package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/** A tenant with a payroll journal, and {@code bin/flink-workday} to load it as a user would. */
final class Pipeline implements AutoCloseable {
    static final String TABLE = "payroll.journal";
    static final int HEAP_MEGABYTES = 512;
    private static final String START = "coalesce(current_offset(), date(\"%s\"))";
    static final String END = "date(\"" + Samples.LAST_DAY + "\")";

    private static final String FILE =
            """
            resources:
              pipelines:
                payroll:
                  name: payroll
                  ingestion_definition:
                    connection_name: workday
                    objects:
                      - report:
                          source_url: %s
                          destination_catalog: main
                          destination_schema: payroll
                          destination_table: journal
                          table_configuration:
                            primary_keys: [Journal_ID]
                            sequence_by: [Journal_Date]
                            workday_report_parameters:
                              parameters:
                                Date_Start: '{ %s }'
                                Date_End: '{ %s }'
            """;

    final Tenant tenant = Samples.tenant();
    final Report journal;
    final String start;

    /** More variables for the command's environment. */
    final Map<String, String> variables = new HashMap<>();

    private final Setting setting;
    private final Path file;

    /** How long {@code run} took, and the line of its closing table. */
    record Update(double seconds, JsonNode outcome) {
        long rowsWritten() {
            return List.of("inserted", "updated", "deleted").stream()
                    .mapToLong(column -> outcome.required(column).asLong())
                    .sum();
        }
    }

    Pipeline(Setting setting, Report journal, LocalDate firstDay) throws IOException {
        this.setting = setting;
        this.journal = tenant.addReport(journal);
        this.start = START.formatted(firstDay);
        this.file = Files.createTempFile(setting.scratch(), "pipeline-", ".yml");
        Files.writeString(file, FILE.formatted(journal.url(), start, END));
        variables.put("FLINK_WORKDAY_JAVA_OPTS", "-Xmx" + HEAP_MEGABYTES + "m");
        variables.put("WORKDAY_USERNAME", tenant.signIn().username());
        variables.put("WORKDAY_PASSWORD", tenant.signIn().password());
    }

    /** The launcher builds, and prepares its faster start, when first used. */
    static void prepareLauncher(Setting setting) throws IOException, InterruptedException {
        Subprocess.run(
                setting.scratch(),
                List.of(launcher(setting), "sql", "-e", "SET 'parallelism.default' = '1'"),
                Map.of());
    }

    Update run(Database warehouse) throws IOException, InterruptedException {
        Map<String, String> environment = new HashMap<>(variables);
        warehouse
                .credentials()
                .forEach(
                        (name, value) ->
                                environment.put(
                                        "WAREHOUSE_" + name.toUpperCase(Locale.ROOT), value));
        List<String> command =
                List.of(
                        launcher(setting),
                        "run",
                        file.toString(),
                        "--warehouse",
                        warehouse.url(),
                        "--format",
                        "json");
        Subprocess run = Subprocess.run(setting.scratch(), command, environment);
        return new Update(run.seconds(), new ObjectMapper().readTree(run.output()));
    }

    /** Runs into an empty warehouse, and checks that it then holds the report. */
    double firstLoad(Database warehouse) throws IOException, InterruptedException, SQLException {
        double seconds = run(warehouse).seconds();
        List<Long> sums = warehouse.numbers(Totals.QUERY.formatted(TABLE));
        requireEqual(
                "Rows loaded",
                new Totals(sums.get(0), sums.get(1), sums.get(2)),
                Totals.ofJournal(journal.rowCount()));
        return seconds;
    }

    Subprocess sql(String script, Duration limit) throws IOException, InterruptedException {
        Path saved = Files.writeString(setting.scratch().resolve("script.sql"), script);
        return Subprocess.runAtMost(
                limit,
                setting.scratch(),
                List.of(launcher(setting), "sql", saved.toString()),
                variables);
    }

    @Override
    public void close() {
        tenant.close();
    }

    private static String launcher(Setting setting) {
        return setting.home().resolve("bin/flink-workday").toString();
    }
}
