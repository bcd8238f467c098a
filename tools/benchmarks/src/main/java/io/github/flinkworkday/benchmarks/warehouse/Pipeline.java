package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.Totals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/**
 * A pipeline file for a tenant's journal, and {@code bin/flink-workday} to run it as a user would.
 */
final class Pipeline {
    static final String TABLE = "payroll.journal";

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
            """;
    private static final String CURSOR =
            """
            sequence_by: [Journal_Date]
            workday_report_parameters:
              parameters:
                Date_Start: '{ %s }'
                Date_End: '{ %s }'
            """;
    private static final int DEPTH_OF_CURSOR = 16;

    /** More variables for the command's environment. */
    final Map<String, String> variables =
            new HashMap<>(Map.of("WORKDAY_USERNAME", "any", "WORKDAY_PASSWORD", "will-do"));

    private final Setting setting;
    private final ReadyTenant tenant;
    private final Path file;

    private Pipeline(Setting setting, ReadyTenant tenant, String cursor)
            throws IOException, InterruptedException {
        this.setting = setting;
        this.tenant = tenant;
        this.file =
                Files.writeString(
                        Files.createTempFile(setting.scratch(), "pipeline-", ".yml"),
                        FILE.formatted(tenant.url()) + cursor);
        prepareLauncher(setting);
    }

    static Pipeline incremental(Setting setting, ReadyTenant tenant)
            throws IOException, InterruptedException {
        return new Pipeline(
                setting,
                tenant,
                CURSOR.formatted(tenant.startPrompt(), ReadyTenant.END_PROMPT)
                        .indent(DEPTH_OF_CURSOR));
    }

    static Pipeline snapshot(Setting setting, ReadyTenant tenant)
            throws IOException, InterruptedException {
        return new Pipeline(setting, tenant, "");
    }

    /** The launcher builds, and prepares its faster start, when first used. */
    static void prepareLauncher(Setting setting) throws IOException, InterruptedException {
        Subprocess.run(
                setting.scratch(),
                List.of(launcher(setting), "sql", "-e", "SET 'parallelism.default' = '1'"),
                Map.of());
    }

    /** Runs into an empty warehouse, and checks that it then holds the report. */
    Subprocess firstLoad(Database warehouse)
            throws IOException, InterruptedException, SQLException {
        Subprocess run = run(warehouse);
        List<Long> sums = warehouse.numbers(Totals.QUERY.formatted(TABLE));
        requireEqual(
                "Rows loaded", new Totals(sums.get(0), sums.get(1), sums.get(2)), tenant.totals());
        return run;
    }

    /** Runs again, and checks that the report was run once and no row was written. */
    double nothingNew(Database warehouse, Engine engine)
            throws IOException, InterruptedException, SQLException {
        // These numbers change when a row is added, removed, edited or written again.
        String trace =
                "SELECT count(*), sum(%s), CAST(extract(epoch FROM max(_loaded_at)) * 1000 AS BIGINT) FROM %s"
                        .formatted(engine.rowVersion, TABLE);
        List<Long> before = warehouse.numbers(trace);
        int runsBefore = tenant.reportRuns();
        Subprocess run = run(warehouse);
        requireEqual("Report runs", tenant.reportRuns() - runsBefore, 1);
        requireEqual("The table", warehouse.numbers(trace), before);
        return run.seconds();
    }

    Subprocess sql(String script) throws IOException, InterruptedException {
        Path saved = Files.writeString(setting.scratch().resolve("script.sql"), script);
        return Subprocess.run(
                setting.scratch(), List.of(launcher(setting), "sql", saved.toString()), variables);
    }

    /** Runs a command that takes the file, on a lake. */
    Subprocess onLake(String lake, String command, String... options)
            throws IOException, InterruptedException {
        return Subprocess.run(
                setting.scratch(),
                Stream.concat(
                                Stream.of(
                                        launcher(setting),
                                        command,
                                        file.toString(),
                                        "--warehouse",
                                        lake),
                                Stream.of(options))
                        .toList(),
                variables);
    }

    private Subprocess run(Database warehouse) throws IOException, InterruptedException {
        Map<String, String> environment = new HashMap<>(variables);
        warehouse
                .credentials()
                .forEach(
                        (name, value) ->
                                environment.put(
                                        "WAREHOUSE_" + name.toUpperCase(Locale.ROOT), value));
        return Subprocess.run(
                setting.scratch(),
                List.of(launcher(setting), "run", file.toString(), "--warehouse", warehouse.url()),
                environment);
    }

    static String launcher(Setting setting) {
        return setting.home().resolve("bin/flink-workday").toString();
    }
}
