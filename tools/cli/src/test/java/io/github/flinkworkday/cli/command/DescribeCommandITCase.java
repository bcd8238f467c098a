package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class DescribeCommandITCase extends CommandTestBase {

    @Test
    void theCreateTableRunsAsPrintedAndHoldsNoSecret() {
        put("A 03-02 1", "B 03-05 2", "C 03-09 2");
        String table =
                cli.ok(
                                "describe",
                                journal.url(),
                                "--key",
                                "line_id",
                                "--start-prompt",
                                "From",
                                "--end-prompt",
                                "To",
                                "--option",
                                "username=isu",
                                "--option",
                                "password=simulated-password")
                        .out();

        assertThat(table)
                .contains("`Amount` DECIMAL(38, 18)", "'cursor.column' = 'Posted'")
                .doesNotContain("simulated-password");
        assertThat(
                        cli.ok(
                                        "sql",
                                        "--format",
                                        "csv",
                                        "-e",
                                        table
                                                + "SELECT Line_ID FROM Journal WHERE Posted = DATE '2026-03-05'")
                                .lines())
                .containsExactly("Line_ID", "B");
    }

    @Test
    void describeTakesManyUrlsAndAppendsWithoutDisturbingTheFile() throws IOException {
        put("A 03-02 1", "B 03-05 2");
        List<String> urls =
                Stream.of("Second", "Third")
                        .map(
                                name ->
                                        tenant.addReport(journalNamed(name))
                                                .put(ReportRow.of("Line_ID", "x"))
                                                .url())
                        .toList();
        Cli.Result described =
                cli.run(
                                "describe",
                                journal.url(),
                                journal.url().replace("Journal", "Gone"),
                                urls.get(0),
                                "--pipeline")
                        .expect(1);
        assertThat(described.err()).contains("Gone: ", "404");
        String file =
                ("# Ours.\n"
                                + described.out().replace("objects:", "objects:   # newest last")
                                + "\n# The end.\nx-note: kept\n")
                        .replace("\n", "\r\n");
        write("p.yml", file);

        assertThat(
                        cli.ok(
                                        "describe",
                                        urls.get(0),
                                        urls.get(1),
                                        journal.url() + "&From=2026-03-04",
                                        "--append",
                                        "p.yml")
                                .err())
                .contains("already, for workday.second", "Added 2 reports");
        assertThat(List.of(Files.readString(folder.resolve("p.yml")).split("(?<=\n)")))
                .containsSubsequence(file.split("(?<=\n)"))
                .endsWith("\r\n", "# The end.\r\n", "x-note: kept\r\n");
        assertThat(run().lines().stream().skip(1).map(line -> line.split(",")[0]))
                .containsExactly(
                        "workday.journal", "workday.second", "workday.third", "workday.journal_2");
    }
}
