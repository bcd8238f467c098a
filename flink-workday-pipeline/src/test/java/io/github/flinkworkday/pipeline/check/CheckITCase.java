package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Option.warehouse;
import static org.assertj.core.api.Assertions.assertThat;

class CheckITCase extends PipelineTestBase {
    @BeforeEach
    void fill() {
        put("A 03-02 1", "B 03-05 2", "C 03-09 2");
        incremental();
    }

    @Test
    void aSoundReportPassesWithWarningsAndNothingIsWritten() {
        assertThat(findings(DONE))
                .containsExactly(
                        "warehouse ok",
                        "sign-in ok",
                        "columns ok",
                        "prompts ok",
                        "back-dating ok",
                        "key ok",
                        "rows warning");
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();

        journal.update("A", "Memo", "x");
        incremental("cursor.lookback: 3 d", "row_filter: Amount > 0");
        assertThat(findings(DONE))
                .contains("row_filter ok")
                .allMatch(finding -> finding.endsWith(" ok"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"From", "To"})
    void findsAnIgnoredOrExclusivePromptOnEitherSide(String prompt) {
        journal.changePrompt(prompt, Prompt::exclusive);
        assertThat(check().expect(NEEDS_A_PERSON).text())
                .contains("prompts failed", "leave out a bound", "Ask the admin");

        journal.changePrompt(prompt, Prompt::ignored);
        assertThat(check().expect(NEEDS_A_PERSON).text())
                .contains("prompts failed", "seems to ignore", "Ask the admin");
    }

    @Test
    void aMonthThatIsTooLargeIsNoFaultButADayIs() {
        tenant.limits().maxRows(1, 406);
        assertThat(findings(DONE)).contains("prompts ok", "key ok");

        put("D 03-09 1");
        assertThat(check().expect(NEEDS_A_PERSON).text()).contains("2026-03-09", "split.prompt");
    }

    @Test
    void aMonthThatTheTenantFailsOnIsHalvedAsAnUpdateWould() {
        tenant.limits().maxRows(1, 500);
        assertThat(findings(DONE)).contains("prompts ok", "key ok");
    }

    @Test
    void findsAMisnamedPrompt() {
        incrementalWith(List.of(FROM_MARCH.replace("From", "Form"), UP_TO_TODAY));
        assertThat(check().expect(WRONG_INPUT).text()).contains("failed", "no prompt 'Form'");
    }

    @Test
    void findsAKeyThatIsNotUnique() {
        incremental("primary_keys: Amount");
        assertThat(findings(DONE)).contains("key warning");

        put("D 03-09 2");
        assertThat(findings(NEEDS_A_PERSON)).contains("key failed");
    }

    @Test
    void findsMissingRights() {
        tenant.faults().always(Fault.notAuthorized());
        assertThat(check(warehouse("no/such/folder.duckdb")).expect(NEEDS_A_PERSON).text())
                .contains("warehouse failed", "not authorized", "shared with the integration user");

        tenant.faults().clear();
        tenant.signIn().changePassword("another");
        assertThat(findings(NEEDS_A_PERSON)).contains("sign-in failed");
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

        assertThat(check().expect(NEEDS_A_PERSON).text())
                .contains("prompts failed", "another field")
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

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("must filter another field");
    }

    @Test
    void aPartitionBetweenTwoEqualOnesShowsThatThePromptIsHeeded() {
        snapshot(
                "partition.day.prompt: To",
                "partition.day.values: 2026-03-03;2026-03-06;2026-03-04");

        assertThat(check().expect(DONE).text()).contains("of which 3 were read");
        run();
    }

    @Test
    void theSampleOfARangeWithAFarEndBeginsAMonthAgo() {
        incrementalWith(List.of(FROM_MARCH.replace("2026", "2020"), "To: 2099-12-31"));

        assertThat(findings(DONE)).contains("prompts ok");
        assertThat(asked()).first().isEqualTo("02-07..2099-12-31");
    }

    private List<String> findings(ExitStatus status) {
        return check().expect(status).lines().stream()
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
    }
}
