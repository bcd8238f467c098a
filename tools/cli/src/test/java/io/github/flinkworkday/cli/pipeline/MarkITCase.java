package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.util.List;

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

        run("--full-refresh");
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
        incremental("cursor.lookback: 3 d");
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

        assertThat(summary(run(), "range", "mark_after"))
                .isEqualTo("2026-03-01 to 2026-03-03 2026-03-03");
        assertThat(rows()).containsExactly("A 03-03 1");
    }

    private void assertAsksFromTheLookbackAndKeepsTheMark() {
        assertThat(summary(run(), "range", "mark_after"))
                .isEqualTo("2026-03-06 to 2026-03-10 2026-03-09");
    }

    @Test
    void aMarkInTheFutureStopsTheRunUntilItIsSetBack() {
        incremental();
        put("A 03-02 1");
        run();
        cli.ok("rewind", "fin.journal", "2026-04-01");
        put("B 03-09 1");

        assertThat(command("run").expect(1).err())
                .contains("is in the future", "rewind fin.journal DATE");

        cli.ok("rewind", "fin.journal", "2026-03-02");
        run();
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 1");
    }

    @Test
    void runAndVerifyCountTheRowsThatALaterVersionSupersedes() {
        put("A 03-02 1", "B 03-03 2", "C 03-09 3");
        journal.update("A", "Memo", "x").update("B", "Memo", "x").update("C", "Memo", "x");
        incremental("primary_keys: [Memo]");

        Cli.Result loaded = run();

        assertThat(summary(loaded, "inserted", "superseded")).isEqualTo("1 2");
        assertThat(loaded.err())
                .contains("2 rows are superseded by a later version of the same Memo");
        assertThat(command("verify").expect(0).err()).contains("of which 2 rows are superseded");
    }
}
