package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DIFFERENCES;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.between;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static io.github.flinkworkday.pipeline.testing.Option.warehouse;
import static org.assertj.core.api.Assertions.assertThat;

class DeletesITCase extends PipelineTestBase {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lostRightsDeleteNothing(boolean sweeping) {
        if (sweeping) {
            incremental("deletes.sweep-range: all");
        } else {
            snapshot("primary_keys: Line_ID");
        }
        IntStream.range(0, 1000).forEach(n -> put("L" + n + " 03-05 1"));
        run();

        journal.hideRows(row -> !row.get("Line_ID", String.class).endsWith("0"));
        assertThat(tryRun(SWEEP).expect(NEEDS_A_PERSON).messages())
                .contains("900 of the 1,000 rows", "permission", "--allow-deletes");
        journal.hideRows(row -> true);
        assertThat(tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON).messages())
                .contains("all 1,000 rows");
        assertThat(rows()).hasSize(1000);

        run(SWEEP, ALLOW_DELETES);
        assertThat(rows()).isEmpty();
    }

    @Test
    void aSweepDeletesOnlyWithinItsRangeAndOnlyWhenWhole() {
        incremental("scd_type: 2");
        put(
                "first 03-01 1",
                "before 03-01 1",
                "gone 03-03 1",
                "moved 03-03 1",
                "stays 03-04 1",
                "after 03-09 1");
        run();
        journal.delete("before").delete("gone").delete("after");
        put("moved 03-10 2");

        tenant.faults()
                .when(
                        request -> "2026-03-10".equals(request.parameter("From")),
                        1,
                        Fault.notAuthorized());
        tryRun(SWEEP, between("2026-03-02", "2026-03-05")).expect(NEEDS_A_PERSON);
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL")).isEmpty();

        run(SWEEP, between("2026-03-02", "2026-03-05"));
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL"))
                .containsExactly("gone 03-03 1", "moved 03-03 1");
        assertThat(rowsWhere("\"__END_AT\" IS NULL"))
                .contains("before 03-01 1", "moved 03-10 2", "after 03-09 1");
    }

    @Test
    void aSweepFollowsAnUpdateWhenItIsDue() {
        incremental("deletes.sweep-interval: 1 d", "deletes.sweep-range: 30 d");
        put("gone 03-02 1", "stays 03-09 1");
        run();
        journal.delete("gone");
        assertThat(run().text()).doesNotContain("sweep");

        clock.advance(Duration.ofDays(1));
        assertThat(run().text()).contains("fin.journal sweep done");
        assertThat(rows()).containsExactly("stays 03-09 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFilterThatSuddenlyRejectsEveryRowDeletesNothing(boolean incremental) {
        if (incremental) {
            incremental("row_filter: Amount > 0");
        } else {
            snapshot("primary_keys: Line_ID", "row_filter: Amount > 0");
        }
        put("A 03-09 1", "B 03-09 1");
        run();
        journal.update("A", "Amount", null).update("B", "Amount", null);

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("all 2 rows", "--allow-deletes");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-09 1");
    }

    @Test
    void trackedChangesShowWhatARowWasBeforeItChangedOrWent() {
        snapshot("primary_keys: Line_ID", "track-changes: true");
        put("gone 03-09 1", "edited 03-09 2", "stays 03-09 3");
        run();
        journal.delete("gone");
        put("edited 03-09 4");
        run();

        assertThat(
                        query(
                                "SELECT \"Line_ID\", CAST(\"Amount\" AS int) FROM fin.journal_changes WHERE _loaded_at = (SELECT max(_loaded_at) FROM fin.journal) ORDER BY 2"))
                .containsExactly("gone 1", "edited 2", "edited 4");
        assertThat(tryRun(warehouse("iceberg:lake")).expect(NEEDS_A_PERSON).messages())
                .contains("track-changes is for warehouses");
    }

    @Test
    void aSweepIsDueByTheDayThatIsGiven() {
        put("A 03-02 1", "B 03-09 1");
        incremental("deletes.sweep-range: all", "deletes.sweep-interval: 7 d");
        run();
        journal.delete("A");

        assertThat(run(today("2026-03-16")).text()).doesNotContain("sweep");
        run(today("2026-03-18"));

        assertThat(rows()).containsExactly("B 03-09 1");
    }

    @Test
    void aRowThatStopsMatchingTheFilterLeavesTheTable() {
        incremental("row_filter: amount != 0 AND line_id <> \"C\" AND posted >= DATE '2026-03-02'");
        put("A 03-09 1", "B 03-09 1", "C 03-09 1", "D 03-01 1");
        run();
        put("B 03-09 0");
        assertThat(verify().expect(DIFFERENCES).text()).contains("extra B").hasLineCount(1);

        run();

        assertThat(rows()).containsExactly("A 03-09 1");
        incremental("row_filter: Amont > 1");
        assertThat(tryRun(FULL_REFRESH).expect(WRONG_INPUT).messages())
                .contains("p.yml, line 14: row_filter must be a condition", "Amont");
    }
}
