package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static org.assertj.core.api.Assertions.assertThat;

/** What is read next of a report with partitions, split values or a hidden cursor. */
class ShapesITCase extends ShapesTestBase {

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: [Line_ID]", "primary_keys: []"})
    void aNewSplitValueGetsItsHistory(String key) {
        Report memos =
                tenant.addReport(
                        Report.named("Memos").columns(Column.text("Memo")).row("x").build());
        journal.putPrompt(Prompt.value("Kind", "Memo"));
        put("A 03-01 1", "B 03-09 2", "C 03-02 3");
        journal.update("A", "Memo", "x").update("B", "Memo", "x").update("C", "Memo", "y");
        bySplitValues(memos, key);
        run();
        assertThat(rows()).containsExactly("A 03-01 1", "B 03-09 2");
        memos.add(ReportRow.of("Memo", "y"));
        assertThat(run().messages()).contains("has new values");
        assertThat(rows()).containsExactly("A 03-01 1", "B 03-09 2", "C 03-02 3");
        run();
        assertThat(askedFor("Kind", "From"))
                .containsExactlyInAnyOrder("x 2026-03-09", "y 2026-03-09");
    }

    @Test
    void anOlderVersionUnderANewSplitValueDoesNotWin() {
        Report memos =
                tenant.addReport(
                        Report.named("Memos").columns(Column.text("Memo")).row("x").build());
        journal.putPrompt(Prompt.value("Kind", "Memo"))
                .add(
                        ReportRow.of(
                                "Line_ID", "A", "Posted", day("03-05"), "Amount", 1, "Memo", "x"),
                        ReportRow.of(
                                "Line_ID", "A", "Posted", day("03-02"), "Amount", 2, "Memo", "y"),
                        ReportRow.of(
                                "Line_ID", "B", "Posted", day("03-09"), "Amount", 3, "Memo", "x"));
        bySplitValues(memos, "primary_keys: [Line_ID]");
        run();
        memos.add(ReportRow.of("Memo", "y"));
        assertThat(run().messages()).contains("has new values");
        assertThat(rows()).containsExactly("A 03-05 1", "B 03-09 3");
    }

    @Test
    void anOutageDoesNotCloseAPartitionEarly() {
        Report headcount = headcount().hire(day("2025-01-01"), worker("A", "Clerk"));
        recipe("as-of", "partition.as_of.may-repeat: true");
        editFile("from: 2023-03-31", "from: 2025-12-31");
        run();
        headcount.hire(day("02-20"), worker("B", "Cook"));
        clock.set(day("05-02"));
        assertThat(run().summaries(UPDATE, RANGE))
                .containsExactly("partitions 4 partitions", "sweep 1 partition");
        assertThat(askedFor("Effective_as_of_Date"))
                .containsExactlyInAnyOrder(
                        "2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30", "2025-12-31");
        assertThat(query("SELECT min(as_of) FROM fin.\"Headcount\" WHERE \"Employee_ID\" = 'B'"))
                .containsExactly("02-28");
    }

    @Test
    void aSweepOfAHiddenCursorRefusesADayBeforeTheMark() {
        workers()
                .add(
                        worker("A", "Clerk"),
                        worker("B", "Cook").with("Changed", Instant.parse("2019-05-05T10:00:00Z")));
        recipe("changed");
        run();
        assertThat(tryRun(SWEEP, today("2026-01-01")).expect(WRONG_INPUT).messages())
                .contains("--today is before the mark");
    }

    @Test
    void aFirstLoadOfPartitionsKeepsWhatItHasReadAndAResetStartsOver() {
        headcount().hire(day("2025-01-01"), worker("A", "Clerk"));
        recipe("as-of");
        tenant.faults()
                .when(
                        request -> "2026-01-31".equals(request.parameter("Effective_as_of_Date")),
                        Fault.status(500));
        tryRun().expect(TRY_AGAIN);
        tenant.faults().clear();
        assertThat(run().summary(REQUESTS))
                .as("four new, and the last, which the first commit compared with the first")
                .isEqualTo("5");
        reset("fin.Headcount");
        assertThat(run().summary(REQUESTS, INSERTED)).isEqualTo("36 0");
        query("DELETE FROM fin.\"Headcount\"");
        assertThat(run().summary(REQUESTS, INSERTED)).isEqualTo("36 14");
        recipe("as-of", "column.as_of.name: month");
        assertThat(run(FULL_REFRESH).summary(REQUESTS, INSERTED)).isEqualTo("36 0");
        assertThat(query("SELECT max(month) FROM fin.\"Headcount\"")).containsExactly("02-28");
        pipeline(report(journal.baseUrl().replace("Journal", "Headcount"), "Headcount"));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("The partitioning changed");
    }

    @Test
    void aSplitPromptCutsASnapshot() {
        put("A 03-01 1", "B 03-01 1");
        journal.update("A", "Memo", "east")
                .update("B", "Memo", "west")
                .putPrompt(Prompt.value("Area", "Memo").required());
        snapshot("split.prompt: Area", "split.values: [east, west]");

        run();

        assertThat(reportRequests())
                .map(request -> request.parameter("Area"))
                .containsExactly("east", "west");
        assertThat(rows()).hasSize(2);
    }

    private void bySplitValues(Report memos, String key) {
        pipeline(
                report(
                        journal.url(),
                        "journal",
                        key,
                        "sequence_by: Posted",
                        "workday_report_parameters:\n  parameters:\n    "
                                + FROM_MARCH
                                + "\n    "
                                + UP_TO_TODAY,
                        "split.prompt: Kind",
                        "split.values-from: memos.Memo"),
                report(memos.url(), "memos"));
    }
}
