package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_AFTER;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_BEFORE;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.SUPERSEDED;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static org.assertj.core.api.Assertions.assertThat;

/** Where the mark in the log ends up, and what the next run then asks for. */
class MarkITCase extends PipelineTestBase {
    @Test
    void anEditOnTheMarksDayIsSeenAndABackDatedRowWaitsForAFullRefresh() {
        incremental();
        put("A 03-09 10");
        run();
        put("A 03-09 12", "B 03-09 1", "C 03-07 1");

        run();
        assertThat(asked()).containsExactly("03-09..03-10");
        assertThat(rows()).containsExactly("A 03-09 12", "B 03-09 1");

        run(FULL_REFRESH);
        assertThat(rows()).containsExactly("A 03-09 12", "B 03-09 1", "C 03-07 1");
    }

    @Test
    void aRowInTheFutureOrWithoutADateIsLoadedButMovesNoMarkPastToday() {
        incrementalWith(List.of(FROM_MARCH, "To: 2026-12-31"));
        put("A 03-09 1", "undated null 1");
        run();
        assertThat(mark()).isEqualTo("03-09");

        put("B 11-30 1");
        run();
        assertThat(mark()).isEqualTo("03-10");

        clock.set(day("03-11"));
        put("C 03-11 1");
        run();
        assertThat(rows()).containsExactly("A 03-09 1", "B 11-30 1", "C 03-11 1", "undated null 1");
    }

    @Test
    void anEmptyReportMakesUpNoMarkMovesNoneAndDeletesNothing() {
        incremental("cursor.lookback: 3 d", "deletes.sweep-range: none");
        run();
        assertThat(mark()).isEqualTo("null");
        put("A 03-09 1");
        run();

        journal.delete("A");
        assertAsksFromTheLookbackAndKeepsTheMark();
        journal.enable(Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT);
        assertAsksFromTheLookbackAndKeepsTheMark();
        put("B 03-07 1");
        assertAsksFromTheLookbackAndKeepsTheMark();

        assertThat(rows()).containsExactly("A 03-09 1", "B 03-07 1");
    }

    @Test
    void todayIsTheTenantsAndADateKeepsItsDayWhateverItsOffset() {
        clock.set(Instant.parse("2026-03-04T07:45:00Z"));
        journal.enable(Quirk.DATES_WITH_OFFSET);
        incremental();
        put("A 03-03 1", "tomorrow 03-04 1");

        assertThat(run().summary(RANGE, MARK_AFTER))
                .isEqualTo("2026-03-01 to 2026-03-03 2026-03-03");
        assertThat(rows()).containsExactly("A 03-03 1");
    }

    @Test
    void aMarkInTheFutureStopsTheRunUntilItIsSetBack() {
        incremental();
        put("A 03-02 1");
        run();
        rewind("fin.journal", "2026-04-01");
        put("B 03-09 1");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("is in the future", "rewind fin.journal DATE");

        rewind("fin.journal", "2026-03-02");
        run();
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 1");
    }

    @Test
    void runAndVerifyCountTheRowsThatALaterVersionSupersedes() {
        put("A 03-02 1", "B 03-03 2", "C 03-09 3");
        journal.update("A", "Memo", "x").update("B", "Memo", "x").update("C", "Memo", "x");
        incremental("primary_keys: [Memo]");

        Result loaded = run();

        assertThat(loaded.summary(INSERTED, SUPERSEDED)).isEqualTo("1 2");
        assertThat(loaded.messages())
                .contains("2 rows are superseded by a later version of the same Memo");
        assertThat(verify().expect(DONE).messages()).contains("of which 2 rows are superseded");
    }

    @Test
    void aLookbackCatchesBackDatedAndCorrectedRows() {
        incremental("cursor.lookback: 3 d");
        put("A 03-09 1", "B 03-09 1");
        run();
        put("A 03-07 2", "C 03-06 1", "tooOld 03-05 1");

        run();

        assertThat(asked()).containsExactly("03-06..03-10");
        assertThat(rows()).containsExactly("A 03-07 2", "B 03-09 1", "C 03-06 1");
    }

    @Test
    void aRollingWindowIsPulledBackAfterAnOutageAndDeletesNothing() {
        incrementalWith(List.of("To: { current_date() }", "From: { date_sub(current_date(), 7) }"));
        put("A 03-04 1");
        run();
        put("B 03-11 1");

        run(today("2026-03-25"));

        assertThat(asked()).containsExactly("03-04..03-25", "03-03..03-03");
        assertThat(rows()).containsExactly("A 03-04 1", "B 03-11 1");
    }

    @Test
    void aVersionNumberOrdersRowsApartFromTheCursor() {
        incremental("sequence_by: Amount", "cursor.column: Posted");
        put("A 03-09 7");
        run();
        put("A 03-10 5");
        run();
        assertThat(rows())
                .as("the read covers the stored version, and lacks it")
                .containsExactly("A 03-10 5");

        journal.hideColumn("Amount");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("no longer has a value for Amount");
        assertThat(rows()).containsExactly("A 03-10 5");
        run(FULL_REFRESH);
        assertThat(rows()).containsExactly("A 03-10 null");
    }

    @Test
    void emptyYearsCostFewRequests() {
        incrementalWith(
                List.of(
                        "From: '{ coalesce(current_offset(), date(\"2016-03-10\")) }'",
                        UP_TO_TODAY));
        put("A 01-05 1");
        run();
        assertThat(asked()).hasSizeLessThan(120 / 3);
        assertThat(rows()).containsExactly("A 01-05 1");
    }

    @Test
    void aDateCorrectedAcrossYearsIsRightAfterStartingOver() {
        incrementalWith(
                List.of(
                        "From: '{ coalesce(current_offset(), date(\"2024-01-01\")) }'",
                        UP_TO_TODAY));
        put("A 03-01 1");
        run();
        put("A 2024-03-01 2");
        query("DELETE FROM fin.journal_inc");
        run();
        assertThat(rows()).containsExactly("A 2024-03-01 2");
    }

    @Test
    void aTimestampCursorPassesTheHourThatOccursTwice() {
        clock.set(Instant.parse("2026-11-01T08:45:00Z"));
        journal =
                tenant.addReport(
                        Report.named("Changes")
                                .columns(Column.text("Line_ID"), Column.dateTime("Posted"))
                                .prompts(
                                        Prompt.momentFrom("From", "Posted"),
                                        Prompt.momentTo("To", "Posted"))
                                .row("A", Instant.parse("2026-11-01T08:30:00.120Z"))
                                .build());
        incrementalWith(
                List.of(
                        "From: '{ coalesce(current_offset(), date(\"2026-10-30\")) }'",
                        UP_TO_TODAY));
        run();
        clock.advance(Duration.ofHours(1));
        journal.add(ReportRow.of("Line_ID", "B", "Posted", Instant.parse("2026-11-01T09:10:00Z")));

        assertThat(run().summary(INSERTED, MARK_BEFORE, MARK_AFTER))
                .isEqualTo("1 2026-11-01T08:30:00.120Z 2026-11-01T09:10:00Z");
    }

    private void assertAsksFromTheLookbackAndKeepsTheMark() {
        assertThat(run().summary(RANGE, MARK_AFTER))
                .isEqualTo("2026-03-06 to 2026-03-10 2026-03-09");
    }
}
