package io.github.flinkworkday.cli;

import io.github.flinkworkday.cli.command.FlinkWorkdayCommand;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.EmbeddedFlink;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.util.FileUtils;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Does a little of everything that a typical command does, so that {@code bin/flink-workday} can
 * record the classes it loads. It touches only a temporary folder and a simulated tenant.
 */
public final class TrainingRun {
    private static final String PIPELINE =
            """
            connections:
              wd: {username: '%s', password: '%s'}
            resources:
              pipelines:
                rehearsal:
                  schema: rehearsal
                  ingestion_definition:
                    connection_name: wd
                    objects:
                      - report:
                          source_url: %s
                          table_configuration:
                            primary_keys: [Journal_ID]
                            sequence_by: [Journal_Date]
                            workday_report_parameters:
                              parameters:
                                Date_Start: '{ coalesce(current_offset(), date("2025-01-01")) }'
                                Date_End: 2025-02-12
                      - report:
                          source_url: %s
            """;

    private static final String LOAD =
            """
    CREATE TABLE report (Journal_ID STRING PRIMARY KEY NOT ENFORCED, Journal_Date DATE, Amount DECIMAL(18, 2))
    WITH ('connector' = 'workday', 'url' = '%s', 'username' = '%s', 'password' = '${file:%s}', 'cursor.column' = 'Journal_Date',
      'cursor.start-prompt' = 'Date_Start', 'cursor.end-prompt' = 'Date_End', 'cursor.start' = '2025-01-01', 'cursor.end' = '2025-02-12');
    CREATE TABLE stage WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'Journal_ID', 'load.cursor' = 'Journal_Date');
    CALL sys.run_all();
    SELECT Journal_Date, COUNT(*) FROM stage GROUP BY Journal_Date ORDER BY Journal_Date""";

    private TrainingRun() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("flink-workday-rehearsal-");
        int status;
        try {
            status = rehearse(folder, Invocation.ofProcess().console());
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
            EmbeddedFlink.discard();
        }
        System.exit(status);
    }

    /** Returns the greatest exit status among its commands. */
    static int rehearse(Path folder, Console console) throws IOException {
        Invocation invocation =
                new Invocation(
                        console,
                        InputStream.nullInputStream(),
                        new Surroundings(Map.of(), folder, Clock.systemUTC()));
        try (Tenant tenant = Tenant.start()) {
            Report journal = tenant.addReport(SampleReport.payrollJournal().rows(50).generated());
            Report workers = tenant.addReport(SampleReport.workers().rows(10).generated());
            Files.writeString(
                    folder.resolve("pipeline.yml"),
                    PIPELINE.formatted(
                            tenant.signIn().username(),
                            tenant.signIn().password(),
                            journal.url(),
                            workers.url()));
            Path password =
                    Files.writeString(folder.resolve("password"), tenant.signIn().password());
            return Stream.of(
                            new String[] {"run", "pipeline.yml"},
                            new String[] {"run", "pipeline.yml", "--table", journal.name()},
                            new String[] {
                                "sql",
                                "-e",
                                LOAD.formatted(
                                        journal.url(),
                                        tenant.signIn().username(),
                                        password.toString().replace("'", "''"))
                            })
                    .mapToInt(command -> FlinkWorkdayCommand.execute(invocation, command))
                    .max()
                    .orElseThrow();
        }
    }
}
