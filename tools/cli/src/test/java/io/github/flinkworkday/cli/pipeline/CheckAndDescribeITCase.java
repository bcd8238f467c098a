package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class CheckAndDescribeITCase extends PipelineTestBase {
    @BeforeEach
    void fill() {
        put("A 03-02 1", "B 03-05 2", "C 03-09 2");
        incremental();
    }

    @Test
    void aSoundReportPassesWithWarningsAndNothingIsWritten() {
        assertThat(findings(0))
                .containsExactly(
                        "warehouse ok",
                        "sign-in ok",
                        "columns ok",
                        "prompts ok",
                        "back-dating warning",
                        "key ok",
                        "rows warning");
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();

        journal.update("A", "Memo", "x");
        incremental("cursor.lookback: 3 d", "row_filter: Amount > 0");
        assertThat(findings(0))
                .contains("row_filter ok")
                .allMatch(finding -> finding.endsWith(" ok"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"From", "To"})
    void findsAnIgnoredOrExclusivePromptOnEitherSide(String prompt) {
        journal.changePrompt(prompt, Prompt::exclusive);
        assertThat(command("check").expect(1).out())
                .contains("prompts,failed", "leave out a bound", "Ask the admin");

        journal.changePrompt(prompt, Prompt::ignored);
        assertThat(command("check").expect(1).out())
                .contains("prompts,failed", "seems to ignore", "Ask the admin");
    }

    @Test
    void aMonthThatIsTooLargeIsNoFaultButADayIs() {
        tenant.limits().maxRows(1, 406);
        assertThat(findings(0)).contains("prompts ok", "key ok");

        put("D 03-09 1");
        assertThat(command("check").expect(1).out()).contains("2026-03-09", "split.prompt");
    }

    @Test
    void aMonthThatTheTenantFailsOnIsHalvedAsAnUpdateWould() {
        tenant.limits().maxRows(1, 500);
        assertThat(findings(0)).contains("prompts ok", "key ok");
    }

    @Test
    void findsAMisnamedPrompt() {
        incrementalWith(List.of(FROM_MARCH.replace("From", "Form"), UP_TO_TODAY));
        assertThat(command("check").expect(2).out()).contains("failed", "no prompt 'Form'");
    }

    @Test
    void findsAKeyThatIsNotUnique() {
        incremental("primary_keys: Amount");
        assertThat(findings(0)).contains("key warning");

        put("D 03-09 2");
        assertThat(findings(1)).contains("key failed");
    }

    @Test
    void findsMissingRights() {
        tenant.faults().always(Fault.notAuthorized());
        assertThat(command("check", "--warehouse", "no/such/folder.duckdb").expect(1).out())
                .contains("warehouse,failed", "not authorized", "shared with the integration user");

        tenant.faults().clear();
        tenant.signIn().changePassword("another");
        assertThat(findings(1)).contains("sign-in failed");
    }

    @ParameterizedTest
    @CsvSource({"3, inclusive", "3, exclusive", "1, inclusive"})
    void promptsThatFilterAnotherDateAreNotTakenForExclusive(int daysLater, String prompts) {
        journal.addColumn(Column.date("Paid"))
                .delete("C")
                .update("A", "Paid", day("03-02").plusDays(daysLater))
                .update("B", "Paid", day("03-05").plusDays(daysLater + 1))
                .changePrompt("From", prompt -> prompt.wiredTo("Paid"))
                .changePrompt("To", prompt -> prompt.wiredTo("Paid"));
        incremental("cursor.prompts: " + prompts);

        assertThat(command("check").expect(1).out())
                .contains("prompts,failed", "another field")
                .doesNotContain("exclusive");
    }

    @Test
    void aRunStopsWhereThePromptsFilterAnotherDate() {
        journal.addColumn(Column.date("Paid"))
                .delete("A")
                .delete("C")
                .update("B", "Paid", day("03-02"))
                .changePrompt("From", prompt -> prompt.wiredTo("Paid"))
                .changePrompt("To", prompt -> prompt.wiredTo("Paid"));

        assertThat(command("run").expect(1).err()).contains("must filter another field");
    }

    @Test
    void aPartitionBetweenTwoEqualOnesShowsThatThePromptIsHeeded() {
        snapshot(
                "partition.day.prompt: To",
                "partition.day.values: 2026-03-03;2026-03-06;2026-03-04");

        assertThat(command("check").expect(0).out()).contains("of which 3 were read");
        run();
    }

    @Test
    void theSampleOfARangeWithAFarEndBeginsAMonthAgo() {
        incrementalWith(List.of(FROM_MARCH.replace("2026", "2020"), "To: 2099-12-31"));

        assertThat(findings(0)).contains("prompts ok");
        assertThat(asked()).first().isEqualTo("02-07..2099-12-31");
    }

    @Test
    void aStarterFileWithoutPromptsOrXsdIsASnapshot() {
        journal.enable(Quirk.NO_SCHEMA);
        cli.write("p.yml", cli.ok("describe", journal.url(), "--pipeline").out());

        assertThat(summary(run(), "update", "inserted")).isEqualTo("snapshot 3");
    }

    @Test
    void theCreateTableRunsAsPrintedAndHoldsNoSecret() {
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

    private List<String> findings(int status) {
        return command("check").expect(status).lines().stream()
                .skip(1)
                .map(line -> line.split(","))
                .map(fields -> fields[1] + " " + fields[2])
                .toList();
    }
}
