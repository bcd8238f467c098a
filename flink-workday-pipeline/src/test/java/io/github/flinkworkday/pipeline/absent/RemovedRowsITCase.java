package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.pipeline.testing.OnEachDestination;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;

/** The rule for absent rows, as each destination carries it out. */
@Tag("thorough")
@OnEachDestination
class RemovedRowsITCase extends PipelineTestBase {
    private static final List<String> FROM_2025 =
            List.of("From: '{ coalesce(current_offset(), date(\"2025-01-01\")) }'", UP_TO_TODAY);

    @Test
    void aPlainRunMovesAnOldDeletedRowAwayAndTakesItBackWhenItReturns() {
        incrementalWith(FROM_2025);
        put("first 2025-01-05 1", "gone 2025-06-01 2", "back 03-01 3", "last 03-09 4");
        run();
        journal.delete("gone");
        put("back 2025-02-01 5");
        clock.advance(Duration.ofDays(1));

        Result night = run();

        assertThat(night.summaries(UPDATE, DELETED)).containsExactly("increment 0", "sweep 1");
        assertThat(rows())
                .containsExactly("back 2025-02-01 5", "first 2025-01-05 1", "last 03-09 4");
        assertThat(
                        query(
                                "SELECT \"Line_ID\", CAST(\"Amount\" AS int), _run_id FROM fin.journal_removed WHERE _removed_at IS NOT NULL"))
                .containsExactly("gone 2 " + night.outcomes().get(1).attempt().runId());
        assertThat(run().summaries(UPDATE, REQUESTS)).containsExactly("increment 1");

        put("gone 03-11 6");
        run();
        assertThat(removed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: [Line_ID]", "primary_keys: []"})
    void purgedRowsStayAndRaiseAQuestionAndOutlastAFullRefreshIfKept(String key) {
        incrementalWith(FROM_2025, key);
        put("purged 2025-01-05 1", "stays 2025-05-01 2", "gone 2025-06-01 3", "last 03-09 4");
        run();
        journal.delete("purged").delete("gone");
        clock.advance(Duration.ofDays(1));

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("1 row", "2025-01-05", "deletes.purged");
        assertThat(removed()).containsExactly("gone");
        tryRun().expect(NEEDS_A_PERSON);

        incrementalWith(FROM_2025, key, "deletes.purged: keep");
        run();
        put("older 2025-01-02 5");
        run(FULL_REFRESH);
        assertThat(rows())
                .containsExactly(
                        "last 03-09 4",
                        "older 2025-01-02 5",
                        "purged 2025-01-05 1",
                        "stays 2025-05-01 2");
        assertThat(verify().expect(DONE).messages()).contains("keeps 1 purged row");
    }

    @Test
    void aSnapshotKeepsRemovedRowsFor35DaysUnderItsNewColumns() {
        snapshot("primary_keys: Line_ID");
        put("A 03-01 1", "B 03-01 2", "C 03-01 3");
        run();
        journal.delete("A");
        run();
        clock.advance(Duration.ofDays(30));
        journal.delete("B");
        snapshot("primary_keys: Line_ID", "exclude_columns: [Memo]", "column.Amount.type: STRING");
        run(FULL_REFRESH, ALLOW_DELETES);
        assertThat(
                        query(
                                "SELECT \"Line_ID\", CAST(\"Amount\" AS int) FROM fin.journal_removed ORDER BY 1"))
                .containsExactly("A 1", "B 2");
        assertThat(
                        query(
                                "SELECT column_name FROM information_schema.columns WHERE table_name = 'journal_removed'"))
                .contains("Amount")
                .doesNotContain("Memo");

        clock.advance(Duration.ofDays(6));
        run();
        assertThat(removed()).containsExactly("B");

        editFile(
                "primary_keys: Line_ID",
                "primary_keys: Line_ID\n" + " ".repeat(16) + "scd_type: 2");
        put("D 03-01 4");
        journal.delete("C");
        clock.advance(Duration.ofDays(30));
        run(ALLOW_DELETES);
        assertThat(removed()).as("also once the table keeps a history").isEmpty();
    }

    @Test
    void aKeyMoreDecimalsAndAHistoryAreAddedInPlace() {
        incremental("primary_keys: []", "column.Amount.type: DECIMAL(38, 2)");
        put("A 03-02 1", "B 03-09 2");
        run();

        incremental();
        assertThat(run().summaries(UPDATE, INSERTED)).containsExactly("increment 0", "sweep 0");
        incremental("scd_type: 2");
        put("B 03-09 3");
        run();

        assertThat(rowsWhere("\"__END_AT\" IS NULL")).containsExactly("A 03-02 1", "B 03-09 3");
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL")).containsExactly("B 03-09 2");
    }

    @Test
    void withoutAKeyANewFilterKeepsNoRowThatItRejects() {
        incrementalWith(FROM_2025, "primary_keys: []");
        put(
                "oldest 2025-01-05 0",
                "A 2025-06-01 1",
                "B 2025-06-01 0",
                "gone 2025-06-01 2",
                "C 03-09 0",
                "D 03-09 1");
        run();
        journal.delete("gone");

        incrementalWith(FROM_2025, "primary_keys: []", "row_filter: amount > 0");
        run();

        assertThat(rows()).containsExactly("A 2025-06-01 1", "D 03-09 1");
        assertThat(removed()).containsExactly("gone");
        verify().expect(DONE);
    }

    @Test
    void withoutAKeyAnEditBesidePurgedRowsIsNotDoubled() {
        incrementalWith(FROM_2025, "primary_keys: []", "deletes.purged: keep");
        put("kept 2025-01-04 1", "purged 2025-01-05 1", "edited 2025-01-05 2", "last 03-09 4");
        run();
        journal.delete("kept").delete("purged");
        run(SWEEP);
        assertThat(rows()).hasSize(4);

        put("edited 2025-01-05 3");
        run(SWEEP);

        assertThat(rows())
                .containsExactly("edited 2025-01-05 3", "kept 2025-01-04 1", "last 03-09 4");
        assertThat(removed()).containsExactly("edited", "purged");
    }

    @Test
    void aTableWithSoftDeletesBeginsAHistoryAndThatTakesANewKeyInPlace() {
        incremental("deletes.mode: soft");
        put("A 03-02 1", "gone 03-09 2", "B 03-09 3", "C 03-02 5");
        run();
        journal.delete("gone");
        run();
        incremental("deletes.mode: soft", "scd_type: 2");
        put("B 03-09 4");
        run();
        assertThat(rowsWhere("\"__END_AT\" IS NULL"))
                .containsExactly("A 03-02 1", "B 03-09 4", "C 03-02 5");

        incremental("deletes.mode: soft", "scd_type: 2", "primary_keys: [Line_ID, Posted]");
        assertThat(run().summaries(INSERTED, DELETED)).containsOnly("0 0");
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL"))
                .containsExactly("B 03-09 3", "gone 03-09 2");

        incremental("deletes.mode: soft", "scd_type: 2", "primary_keys: [Posted]");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("its rows do not allow");
    }

    private List<String> removed() {
        return query("SELECT \"Line_ID\" FROM fin.journal_removed ORDER BY 1");
    }
}
