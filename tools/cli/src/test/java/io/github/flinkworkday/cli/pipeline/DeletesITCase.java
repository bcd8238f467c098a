package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.stream.IntStream;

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
        assertThat(command("run", "--sweep").expect(1).err())
                .contains("900 of the 1,000 rows", "permission", "--allow-deletes");
        journal.hideRows(row -> true);
        assertThat(command("run", "--full-refresh").expect(1).err()).contains("all 1,000 rows");
        assertThat(rows()).hasSize(1000);

        run("--sweep", "--allow-deletes");
        assertThat(rows()).isEmpty();
    }

    @Test
    void aSweepDeletesOnlyWithinItsRangeAndOnlyWhenWhole() {
        incremental("scd_type: 2");
        put("before 03-01 1", "gone 03-03 1", "moved 03-03 1", "stays 03-04 1", "after 03-09 1");
        run();
        journal.delete("before").delete("gone").delete("after");
        put("moved 03-10 2");
        assertThat(command("run", "--sweep").expect(2).err()).contains("--sweep needs a range");

        tenant.faults()
                .when(
                        request -> "2026-03-11".equals(request.parameter("To")),
                        1,
                        Fault.notAuthorized());
        command("run", "--sweep", "--from", "2026-03-02", "--to", "2026-03-05").expect(1);
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL")).isEmpty();

        run("--sweep", "--from", "2026-03-02", "--to", "2026-03-05");
        assertThat(rowsWhere("\"__END_AT\" IS NOT NULL")).containsExactly("gone 03-03 1");
        assertThat(rows()).hasSize(5);
    }

    @Test
    void aSweepFollowsAnUpdateWhenItIsDue() {
        incremental("deletes.sweep-interval: 1 d", "deletes.sweep-range: 30 d");
        put("gone 03-02 1", "stays 03-09 1");
        run();
        journal.delete("gone");
        assertThat(run().out()).doesNotContain("sweep");

        clock.advance(Duration.ofDays(1));
        assertThat(run().out()).contains("fin.journal,sweep,done");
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

        assertThat(command("run").expect(1).err()).contains("all 2 rows", "--allow-deletes");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-09 1");
    }

    @Test
    void aSoftDeleteReachesAFact() {
        snapshot("primary_keys: Line_ID", "deletes.mode: soft");
        put("gone 03-09 1", "stays 03-09 1");
        run();
        cli.ok(
                "sql",
                "-e",
                """
                CREATE TABLE fin.fact (Line_ID STRING PRIMARY KEY NOT ENFORCED)
                WITH ('load.kind' = 'fact', 'load.from' = 'journal', 'load.cursor' = '_loaded_at',
                  'load.delete-when' = '_deleted_at IS NOT NULL');
                CALL sys.run_load('fin.fact');""");
        assertThat(query("SELECT \"Line_ID\" FROM fin.fact ORDER BY 1"))
                .containsExactly("gone", "stays");
        journal.delete("gone");
        run();

        cli.ok("sql", "-e", "CALL sys.run_load('fin.fact')");

        assertThat(query("SELECT \"Line_ID\" FROM fin.fact")).containsExactly("stays");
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
        assertThat(command("run", "--warehouse", "iceberg:lake").expect(1).err())
                .contains("track-changes is for warehouses");
    }

    @Test
    void aSweepIsDueByTheDayThatIsGiven() {
        put("A 03-02 1", "B 03-09 1");
        incremental("deletes.sweep-range: all", "deletes.sweep-interval: 7 d");
        run();
        journal.delete("A");

        assertThat(run("--today", "2026-03-16").out()).doesNotContain("sweep");
        run("--today", "2026-03-18");

        assertThat(rows()).containsExactly("B 03-09 1");
    }
}
