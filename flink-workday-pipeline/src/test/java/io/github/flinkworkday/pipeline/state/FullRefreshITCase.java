package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static org.assertj.core.api.Assertions.assertThat;

class FullRefreshITCase extends PipelineTestBase {
    private static final String SECRET = "hash-secret: a-secret-of-some-length";

    @Test
    void aRollingStartGoesBackToTheFirstLoadAndAFixedOneIsHonoured() {
        incrementalWith(List.of("From: { date_sub(current_date(), 7) }", UP_TO_TODAY));
        put("A 03-04 1", "B 03-20 1");
        run();
        clock.advance(Duration.ofDays(15));

        run(FULL_REFRESH);
        assertThat(rows()).containsExactly("A 03-04 1", "B 03-20 1");

        incrementalWith(List.of("From: 2026-03-15", UP_TO_TODAY));
        assertThat(run(FULL_REFRESH, DRY_RUN).summary(RANGE)).isEqualTo("2026-03-15 to 2026-03-25");
    }

    @Test
    void anEmptyReportUnderANewDefinitionLeavesTheTable() {
        incremental();
        put("A 03-09 1");
        run();
        journal = tenant.addReport(journalNamed("Empty"));
        incremental();

        assertThat(tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON).messages())
                .contains("all 1 rows", "--allow-deletes");
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    @Test
    void aHistoryIsNotGivenUpByLeavingOutItsSetting() {
        incremental("scd_type: 2");
        put("A 03-09 1");
        run();
        incremental();

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("Restore scd_type", "drop the table")
                .doesNotContain("--full-refresh");
        assertThat(tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON).messages())
                .contains("Restore scd_type");
        assertThat(columns()).contains("__END_AT");
    }

    @Test
    void aResetDoesNotHideAnotherSecretOrKey() {
        incremental("hash-columns: [Line_ID]", SECRET);
        put("A 03-09 1");
        run();
        reset("fin.journal");

        incremental("hash-columns: [Line_ID]", SECRET + "2");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("hash-secret changed");
        incremental("hash-columns: [Line_ID]", SECRET, "primary_keys: []");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("key or cursor changed");
        assertThat(rows()).hasSize(1);
    }

    @Test
    void newHashingLeavesNoClearTextInSoftDeletedRows() {
        snapshot("primary_keys: Line_ID", "deletes.mode: soft");
        put("gone 03-09 1", "stays 03-09 1");
        journal.update("gone", "Memo", "clear").update("stays", "Memo", "clear");
        run();
        journal.delete("gone");
        snapshot("primary_keys: Line_ID", "deletes.mode: soft", "hash-columns: [Memo]", SECRET);
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("hashes the stored values of Memo", "--allow-deletes");

        run(FULL_REFRESH);

        assertThat(query("SELECT \"Line_ID\", \"Memo\" = 'clear' FROM fin.journal"))
                .containsExactlyInAnyOrder("gone false", "stays false");
    }

    @Test
    void aKeyThatTheRowsDoNotAllowAsksForAFullRefreshWhichKeepsTheTableUntilItIsWhole() {
        incremental();
        put("A 03-02 1", "B 03-09 1");
        run();

        incremental("primary_keys: [Amount]");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("its rows do not allow", "--full-refresh");
        assertThat(asked()).isEmpty();

        tenant.faults()
                .when(
                        request -> "2026-03-10".equals(request.parameter("To")),
                        1,
                        Fault.notAuthorized());
        tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON);
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 1");

        put("A 03-02 2");
        run(FULL_REFRESH);
        assertThat(rows()).containsExactly("A 03-02 2", "B 03-09 1");
    }
}
