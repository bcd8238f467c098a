package io.github.flinkworkday.cli.demo;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ToIntFunction;

/** A nightly run finds an old row that Workday has deleted. */
final class HealingStory {
    private static final String FILE =
            """
            connections:
              workday: {username: '%s', password: '${file:%s}'}
            warehouses:
              main: nightly.duckdb
            resources:
              pipelines:
                nightly:
                  catalog: main
                  schema: hr
                  ingestion_definition:
                    connection_name: workday
                    objects:
                      - report:
                          source_url: '%s'
                          destination_table: journal
                          table_configuration:
                            primary_keys: [Journal_ID]
                            sequence_by: [Journal_Date]
                            workday_report_parameters:
                              parameters:
                                Date_Start: '{ coalesce(current_offset(), date("%s")) }'
                                Date_End: '{ current_date() }'
            """;

    private final Demo demo;
    private final ToIntFunction<String[]> commandLine;
    private final Path file;

    HealingStory(Demo demo, ToIntFunction<String[]> commandLine) {
        this.demo = demo;
        this.commandLine = commandLine;
        this.file = demo.folder.resolve("nightly.yml");
    }

    void tell() throws IOException {
        demo.step("A pipeline with no option for deletes loaded the same report last night.");
        String password = demo.folder.resolve("password").toString().replace("'", "''");
        Files.writeString(
                file,
                FILE.formatted(
                        demo.tenant.signIn().username(),
                        password,
                        demo.journal.url(),
                        demo.lastDay.minusDays(89)));
        call("run", file.toString(), "--today", demo.lastDay.plusDays(1).toString());

        String old = demo.lineOn(demo.lastDay.minusDays(70));
        demo.journal.delete(old);
        demo.step(
                "Workday loses "
                        + old
                        + ", which is 72 days old. Tonight's plain run finds that out.");
        call("run", file.toString());
        call("verify", file.toString());
        demo.say("   OK: hr.journal equals the report, and %s is kept in hr.journal_removed.", old);
    }

    private void call(String... arguments) {
        if (commandLine.applyAsInt(arguments) != 0) {
            throw ExplainedException.needsAPerson(
                    "The demo's "
                            + arguments[0]
                            + " failed. Run the demo again with --keep FOLDER --verbose to look into it.");
        }
    }
}
