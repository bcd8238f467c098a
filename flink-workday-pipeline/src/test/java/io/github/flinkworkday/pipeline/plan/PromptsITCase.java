package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.YearMonth;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.url;
import static org.assertj.core.api.Assertions.assertThat;

/** Prompts that would ask another question than the one that is meant. */
class PromptsITCase extends ShapesTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"", "T00:00:00"})
    void aRollingSnapshotStopsUntilTheFileSaysWhichItIs(String time) {
        put("A 03-09 1");
        String rolling =
                "workday_report_parameters:\n  parameters:\n    From: '{ date_sub(current_date(), 7) }%s'\n    "
                        + UP_TO_TODAY;
        snapshot("primary_keys: Line_ID", rolling.formatted(time));

        assertThat(tryRun().expect(WRONG_INPUT).messages())
                .contains("From moves with today", "incremental: true");
        assertThat(check().expect(WRONG_INPUT).text()).contains("From moves with today");
        assertThat(reportRequests()).isEmpty();

        snapshot("primary_keys: Line_ID", rolling.formatted("") + "\n  incremental: false");
        run();
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    @ParameterizedTest
    @CsvSource({
        "&From=2026-01-01-08:00&To=2026-03-10-08:00, From=2026-01-01-08:00",
        "&To=2026-03-10, To=2026-03-10",
        "&Fiscal_Year=2026, Fiscal_Year=2026",
        "&Period!WID=ab12, Period!WID=ab12"
    })
    void aPastedDateOrPeriodIsRefused(String query, String named) {
        pipeline(report(journal.url() + query, "journal"));

        assertThat(tryRun().expect(WRONG_INPUT).messages())
                .contains("always asks for " + named, "workday_report_parameters");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"&From=2026-01-01&To=2099-12-31", "&From=2026-01-01&To={current_date()}"})
    void aPastedStartOfAnOpenRangeIsHarmless(String query) {
        put("A 03-09 1");
        pipeline(report(journal.url() + query, "journal"));

        assertThat(run().summary(INSERTED)).isEqualTo("1");
    }

    @Test
    void aDateIsMeantOnceTheFileOrTheCommandLineGivesIt() {
        put("A 03-02 1", "B 03-09 1");
        String url = journal.url() + "&To=2026-03-05";
        pipeline(
                report(
                        url,
                        "journal",
                        "workday_report_parameters: {parameters: {To: 2026-03-05}}"));

        run();

        assertThat(rows()).containsExactly("A 03-02 1");
        assertThat(run(url(url)).summary(INSERTED)).isEqualTo("1");
    }

    @Test
    void aPromptThatTheXsdLacksIsNotSent() {
        incrementalWith(List.of(FROM_MARCH, UP_TO_TODAY, "Compny: acme"));

        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("lists no prompt 'Compny'");
        assertThat(reportRequests()).isEmpty();
    }

    @Test
    void aPromptForATimeGetsATime() {
        workers().put(worker("1", "Clerk"));
        pipeline(recipeText("changed").replaceFirst(" *cursor.prompt-type.*\n", ""));

        assertThat(run().summary(INSERTED)).isEqualTo("1");
        assertThat(askedFor("Changed_From")).isNotEmpty().allMatch(time -> time.contains("T"));
    }

    @Test
    void anIgnoredPartitionPromptStopsBeforeTheFirstCommit() {
        headcount()
                .enable(Quirk.SCHEMA_WITHOUT_PROMPTS)
                .hire(day("2025-06-01"), worker("1", "Clerk"));
        pipeline(recipeText("as-of").replace("prompt: Effective_as_of_Date", "prompt: As_Of"));

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("seems to ignore the prompt As_Of", "partition.as_of.may-repeat");
        assertThat(
                        query(
                                "SELECT table_name FROM information_schema.tables WHERE table_name = 'headcount'"))
                .isEmpty();
    }

    @Test
    void theSecondPartitionIsComparedWithTheFirstAndLaterOnesAreNot() {
        Report headcount = headcount().hire(day("01-01"), worker("1", "Clerk"));
        pipeline(
                recipeText("as-of")
                        .replace("2023-03-31", "2026-02-28")
                        .replace("reread: 2", "reread: 1"));
        run();

        clock.set(day("04-01"));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("the very same rows");

        headcount.hire(day("03-15"), worker("2", "Clerk"));
        run();
        clock.set(day("06-01"));
        run();
        assertThat(query("SELECT count(*) FROM fin.headcount")).containsExactly("7");
    }

    @Test
    void aListRowWithoutItsValueStopsUntilItMayBeSkipped() {
        Report lines = ledgerLines().put(line("1", YearMonth.of(2026, 2), "a", 5));
        periods()
                .add(
                        period(YearMonth.of(2026, 2)),
                        period(YearMonth.of(2026, 3)).with("Period", null));
        companies().add(ReportRow.of("Company", company("a")));
        recipe("periods");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("lack Period or Year", "on-blank-value: skip");

        recipe("periods", "on-blank-value: skip");
        run();

        assertThat(query("SELECT count(*) FROM fin.ledger_lines"))
                .containsExactly(String.valueOf(lines.rowCount()));
    }

    @Test
    void theLastPeriodsAreThoseWithTheGreatestNumbersOrTheFileMustSay() {
        journal.putPrompt(Prompt.value("Period", "Memo"));
        put("A 03-02 1");
        journal.update("A", "Memo", "P9");
        Report list = periods().add(ReportRow.of("Period", "P9"), ReportRow.of("Period", "P12"));
        pipeline(
                report(list.url(), "periods"),
                report(
                        journal.url(),
                        "journal",
                        "partition.p.prompt: Period",
                        "partition.p.values-from: fin.periods.Period",
                        "partition.p.reread: 1"));
        run();

        run();
        assertThat(askedFor("Period")).containsExactly("P12");

        list.add(ReportRow.of("Period", "Adjustments"));
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("partition.p.order-by");
    }

    @Test
    void aValueThatLeavesTheSplitListKeepsItsRowsUntilTheyAreGivenUp() {
        journal.putPrompt(Prompt.value("Period", "Memo"));
        put("A 03-09 1", "B 03-09 2");
        journal.update("A", "Memo", "x").update("B", "Memo", "y");
        Report list = periods().add(ReportRow.of("Period", "x"), ReportRow.of("Period", "y"));
        pipeline(
                report(list.url(), "periods"),
                report(
                        journal.url(),
                        "journal",
                        "sequence_by: Posted",
                        "workday_report_parameters:\n  parameters:\n    "
                                + FROM_MARCH
                                + "\n    "
                                + UP_TO_TODAY,
                        "split.prompt: Period",
                        "deletes.purged: remove",
                        "split.values-from: fin.periods.Period"));
        run();
        list.deleteOne(ReportRow.of("Period", "y"));

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("has left split.values-from", "--allow-deletes");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-09 2");

        run(ALLOW_DELETES);
        run();
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    @Test
    void exclusivePromptsStopTheRunUntilTheyAreDeclared() {
        journal.changePrompt("From", Prompt::exclusive).changePrompt("To", Prompt::exclusive);
        IntStream.rangeClosed(1, 10)
                .forEach(n -> put("L" + n + " " + day("03-01").withDayOfMonth(n) + " 1"));
        incremental();
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("cursor.prompts");

        incremental("cursor.prompts: exclusive");
        run();
        assertThat(rows()).hasSize(10);
    }

    @Test
    void promptsReachWorkdayAsTypedAndReplaceThoseOfTheUrl() {
        pipeline(
                report(
                        journal.url(Format.CSV) + "&From=2026-01-01&Type!WID=a1!b2",
                        "journal",
                        "primary_keys: Line_ID",
                        "sequence_by: Posted",
                        "xsd.unlisted: Org;Type",
                        "workday_report_parameters: {parameters: {%s, %s, Org: R&D + Ops}}"
                                .formatted(FROM_MARCH, UP_TO_TODAY)));
        put("A 03-09 1");

        run();

        assertThat(reportRequests().get(0).parameters())
                .containsEntry("From", List.of("2026-03-01"))
                .containsEntry("Org", List.of("R&D + Ops"))
                .containsEntry("Type!WID", List.of("a1!b2"))
                .containsEntry("format", List.of("csv"));
        assertThat(rows()).containsExactly("A 03-09 1");
    }
}
