package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("thorough")
class DemoITCase {
    @Test
    void tellsItsStoriesAndLeavesAWarehouseToExplore(@TempDir Path folder) throws IOException {
        Cli cli = new Cli(Files.createDirectory(folder.resolve("it's here")));

        List<String> steps = List.of(cli.ok("demo", "--keep", "kept").out().split("\n\n\\d\\. "));

        assertThat(steps).hasSize(10);
        assertThat(steps.get(9))
                .containsPattern("hr.journal +sweep +done .* 0 +0 +1 ")
                .contains("hr.journal_removed");
        assertThat(steps.subList(1, 7))
                .allSatisfy(
                        step ->
                                assertThat(step)
                                        .contains("asked Date_Start=", "equals the report"));
        assertThat(firstDayAsked(steps.get(3))).isEqualTo(firstDayAsked(steps.get(1)).plusDays(89));
        assertThat(firstDayAsked(steps.get(5)))
                .as("the stage's mark, less its lookback")
                .isEqualTo(firstDayAsked(steps.get(3)).minusDays(6));
        assertThat(
                        steps.get(5)
                                .lines()
                                .filter(line -> line.startsWith("J") || line.contains("| J"))
                                .filter(
                                        line ->
                                                line.contains("999.99")
                                                        && !line.contains("becomes")))
                .hasSize(2);
        assertThat(steps.get(6))
                .contains("fact_monthly_pay equals the sums")
                .containsPattern("fact_monthly_pay +1 +1 +0 +0 +1");
        assertThat(cli.ok("log", "--warehouse", "kept/warehouse.duckdb").out())
                .contains("main.stage_journal", "main.fact_payroll");
        assertThat(cli.run("demo", "--keep", "kept").expect(2).err()).contains("exists");
    }

    private static LocalDate firstDayAsked(String step) {
        return LocalDate.parse(step.split("Date_Start=")[1].substring(0, 10));
    }
}
