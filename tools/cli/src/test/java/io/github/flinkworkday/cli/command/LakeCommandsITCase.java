package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.pipeline.testing.OnEachLake;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

@OnEachLake
class LakeCommandsITCase extends CommandTestBase {

    @Test
    void aRunThatFindsNothingNewLeavesTheTablesFilesAlone() throws IOException {
        write(
                "p.yml",
                Docs.example("docs/databricks.md", "bundle")
                        .replaceFirst("https://\\S+", journal.url()));
        put("A 03-05 1");
        run();
        List<Path> files = filesOfTheJournal();
        assertThat(summary(run(), "read", "inserted")).isEqualTo("1 0");
        command("maintain").expect(0);
        assertThat(filesOfTheJournal()).isEqualTo(files);
        assertThat(summary(command("status").expect(0), "state")).isEqualTo("ok");
    }

    @Test
    void everyCommandWorksAsOnAWarehouse() {
        write(
                "p.yml",
                Docs.example("docs/databricks.md", "bundle")
                        .replaceFirst("https://\\S+", journal.url()));
        put("early 2024-06-30 1", "A 2024-07-01 2", "B 03-05 3", "lagging 03-09 4");
        cli.ok("check", "p.yml");
        assertThat(folder.resolve("lake")).doesNotExist();
        run();
        assertThat(rows()).containsExactly("A 2024-07-01 2", "B 03-05 3");

        journal.addColumn(Column.text("Region"))
                .update("A", "Region", "North")
                .update("B", "Region", "South");
        assertThat(run().err()).contains("New in the table: Region");
        assertThat(asked()).containsExactly("03-05..03-08", "2024-07-01..03-08");
        command("verify").expect(0);
        journal.update("A", "Region", "West");
        assertThat(command("verify").expect(3).lines()).endsWith("fin.journal,different,A,Region");
        cli.ok("rewind", "fin.journal", "2024-07-01");
        assertThat(summary(run(), "updated", "mark_after")).isEqualTo("1 2026-03-05");
        run("--from", "2024-06-01", "--to", "2024-06-30");
        assertThat(query("SELECT \"Line_ID\", \"Region\" FROM fin.journal ORDER BY 1"))
                .containsExactly("A West", "B South", "early null");
        assertThat(query("SELECT update_kind FROM fin._workday_runs WHERE result = 'done'"))
                .containsExactlyInAnyOrder(
                        "increment", "increment", "sweep", "increment", "backfill");
        assertThat(summary(command("status").expect(0), "state", "mark"))
                .isEqualTo("ok 2026-03-05");

        assertThat(command("maintain", "--keep", "1ms").expect(0).lines())
                .hasSize(3)
                .satisfies(
                        lines -> assertThat(lines.get(1)).matches("fin.journal,[12],1,[1-9]\\d*"));
        assertThat(cli.ok("log", "--file", "p.yml", "--format", "csv").lines())
                .last()
                .asString()
                .startsWith("fin.journal,default.default,2026-03-05");
    }

    private List<Path> filesOfTheJournal() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("lake/fin/journal"))) {
            return files.sorted().toList();
        }
    }
}
