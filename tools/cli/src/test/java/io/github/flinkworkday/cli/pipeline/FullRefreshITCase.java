package io.github.flinkworkday.cli.pipeline;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class FullRefreshITCase extends PipelineTestBase {
    private static final String SECRET = "hash-secret: a-secret-of-some-length";

    @Test
    void aRollingStartGoesBackToTheFirstLoadAndAFixedOneIsHonoured() {
        incrementalWith(List.of("From: { date_sub(current_date(), 7) }", UP_TO_TODAY));
        put("A 03-04 1", "B 03-20 1");
        run();
        clock.advance(Duration.ofDays(15));

        run("--full-refresh");
        assertThat(rows()).containsExactly("A 03-04 1", "B 03-20 1");

        incrementalWith(List.of("From: 2026-03-15", UP_TO_TODAY));
        assertThat(summary(run("--full-refresh", "--dry-run"), "range"))
                .isEqualTo("2026-03-15 to 2026-03-25");
    }

    @Test
    void anEmptyReportUnderANewDefinitionLeavesTheTable() {
        incremental();
        put("A 03-09 1");
        run();
        journal = tenant.addReport(journalNamed("Empty"));
        incremental();

        assertThat(command("run", "--full-refresh").expect(1).err())
                .contains("all 1 rows", "--allow-deletes");
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    @Test
    void aHistoryIsNotGivenUpByLeavingOutItsSetting() {
        incremental("scd_type: 2");
        put("A 03-09 1");
        run();
        incremental();

        assertThat(command("run").expect(1).err())
                .contains("Restore scd_type", "drop the table")
                .doesNotContain("--full-refresh");
        assertThat(command("run", "--full-refresh").expect(1).err()).contains("Restore scd_type");
        assertThat(columns()).contains("__END_AT");
    }

    @Test
    void aResetDoesNotHideAnotherSecretOrKey() {
        incremental("hash-columns: [Line_ID]", SECRET);
        put("A 03-09 1");
        run();
        cli.ok("reset", "fin.journal");

        incremental("hash-columns: [Line_ID]", SECRET + "2");
        assertThat(command("run").expect(1).err()).contains("hash-secret changed");
        incremental("hash-columns: [Line_ID]", SECRET, "primary_keys: [Line_ID, Posted]");
        assertThat(command("run").expect(1).err()).contains("key or cursor changed");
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
        assertThat(command("run").expect(1).err())
                .contains("hash-secret changed", "--full-refresh");

        run("--full-refresh");

        assertThat(query("SELECT \"Line_ID\", \"Memo\" = 'clear' FROM fin.journal"))
                .containsExactly("stays false");
    }
}
