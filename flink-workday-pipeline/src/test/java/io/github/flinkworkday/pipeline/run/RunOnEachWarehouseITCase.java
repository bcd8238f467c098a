package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.Background;
import io.github.flinkworkday.pipeline.testing.OnEachWarehouse;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;

import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_AFTER;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_BEFORE;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.READ;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.RESULT;
import static io.github.flinkworkday.pipeline.testing.Fact.TABLE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.between;
import static io.github.flinkworkday.pipeline.testing.Option.file;
import static org.assertj.core.api.Assertions.assertThat;

@OnEachWarehouse
class RunOnEachWarehouseITCase extends PipelineTestBase {

    @Test
    void aDatabricksBundleRunsWithOnlyItsUrlChanged() {
        write(
                "p.yml",
                Docs.example("docs/databricks.md", "bundle")
                        .replaceFirst("https://\\S+", journal.url()));
        put("early 2024-06-30 1", "A 2024-07-01 2", "B 03-05 3", "lagging 03-09 4");

        run();
        assertThat(rows()).containsExactly("A 2024-07-01 2", "B 03-05 3");

        Result second = run();
        assertThat(asked()).containsExactly("03-05..03-08");
        assertThat(
                        second.summaries(
                                TABLE,
                                UPDATE,
                                RESULT,
                                RANGE,
                                REQUESTS,
                                READ,
                                INSERTED,
                                UPDATED,
                                DELETED,
                                MARK_BEFORE,
                                MARK_AFTER))
                .containsExactly(
                        "fin.journal increment done 2026-03-05 to 2026-03-08 1 1 0 0 0 2026-03-05 2026-03-05");
    }

    @Test
    void theNewestRowOfTheLogIsTheMarkAndADroppedTableStartsOver() {
        incremental();
        put("A 03-02 1", "B 03-09 1");
        run();
        put("A 03-02 2", "B 03-09 2", "C 03-05 2");

        query("INSERT INTO fin.journal_inc (increment_value) VALUES (DATE '2026-03-04')");
        run();
        assertThat(asked()).containsExactly("03-04..03-10");
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 2", "C 03-05 2");

        rewind("fin.journal", "2026-03-07");
        assertThat(run(DRY_RUN).summary(RANGE)).isEqualTo("2026-03-07 to 2026-03-10");

        reset("fin.journal");
        run();
        assertThat(rows()).containsExactly("A 03-02 2", "B 03-09 2", "C 03-05 2");

        query("DROP TABLE fin.journal");
        assertThat(run().summary(INSERTED, MARK_BEFORE, MARK_AFTER)).isEqualTo("3 null 2026-03-09");
    }

    @Test
    void aBackfillRemovesWhatIsGoneAndKeepsLaterVersionsAndTheMark() {
        incremental();
        put("gone 03-02 1", "moved 03-09 1", "edited 03-03 1");
        run();
        journal.delete("gone");
        put("old 02-10 2", "moved 03-02 2", "edited 03-03 2");

        run(between("2026-02-01", "2026-03-04"));

        assertThat(rows()).containsExactly("edited 03-03 2", "moved 03-09 1", "old 02-10 2");
        assertThat(mark()).isEqualTo("03-09");
    }

    @Test
    void aSnapshotWithoutKeyBecomesTheReport() {
        snapshot();
        put("A 03-02 1", "B 03-03 1");
        journal.add(journal.row("A"));
        run();
        journal.delete("B");
        put("C 03-04 1");

        assertThat(run().summary(UPDATE, REQUESTS, INSERTED, DELETED)).isEqualTo("snapshot 1 1 1");
        assertThat(rows()).containsExactly("A 03-02 1", "A 03-02 1", "C 03-04 1");
    }

    @Test
    void historyKeepsEachRealChangeThroughAFullRefresh() {
        incremental("scd_type: SCD_TYPE_2", "deletes.purged: remove");
        put("A 03-09 1", "B 03-09 1");
        run();
        put("A 03-09 2");
        run();
        journal.delete("B");
        run(FULL_REFRESH);

        assertThat(rowsWhere("\"__END_AT\" IS NULL")).containsExactly("A 03-09 2");
        assertThat(rowsWhere("\"__END_AT\" > \"__START_AT\""))
                .containsExactly("A 03-09 1", "B 03-09 1");
    }

    @Test
    void aLongFirstLoadKeepsItsFirstYearsAndEndsAsOneCommitWould() {
        incrementalWith(
                List.of(
                        "From: '{ coalesce(current_offset(), date(\"2023-01-01\")) }'",
                        UP_TO_TODAY),
                "scd_type: SCD_TYPE_2");
        put("A 2023-05-01 1", "B 2024-05-01 1", "C 2025-05-01 1");
        journal.add(journal.row("A").with("Posted", day("2025-06-01")));
        tenant.faults()
                .when(
                        request ->
                                !request.isSchema()
                                        && request.date("To").isAfter(day("2025-03-01")),
                        Fault.notAuthorized());

        assertThat(tryRun().expect(NEEDS_A_PERSON).summary(RESULT, INSERTED, MARK_AFTER))
                .isEqualTo("failed 2 2024-05-01");
        assertThat(rows()).containsExactly("A 2023-05-01 1", "B 2024-05-01 1");

        tenant.faults().clear();
        run();
        assertThat(asked().stream().sorted().findFirst().orElseThrow()).startsWith("2024-05-01");
        assertThat(rows()).containsExactly("A 2025-06-01 1", "B 2024-05-01 1", "C 2025-05-01 1");

        journal.updateWhere(row -> true, row -> row.with("Amount", 2));
        run();
        assertThat(rowsWhere("\"Line_ID\" = 'A'"))
                .containsExactly("A 2025-06-01 1", "A 2025-06-01 2");
    }

    @Test
    void columnsMayComeAndGoButNotChangeTheirType() {
        incremental();
        put("A 03-09 1");
        journal.update("A", "Memo", "kept");
        run();

        journal.addColumn(Column.text("Region")).update("A", "Region", "North").dropColumn("Memo");
        incremental("column.Region.name: Region");
        assertThat(run().messages())
                .contains(
                        "New in the table: Region",
                        "Warning: fin.journal: The column Memo is no longer in the report");
        assertThat(query("SELECT \"Memo\", \"Region\" FROM fin.journal"))
                .containsExactly("kept North");

        put("B 03-10 1");
        journal.renameColumn("Line_ID", "Line");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("primary_keys names Line_ID, which the report does not have");

        journal.renameColumn("Line", "Line_ID")
                .retypeColumn("Amount", Column.Type.TEXT)
                .update("B", "Amount", "n/a");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains(
                        "Amount is DECIMAL(38, 18) in the table, but is now STRING",
                        "--full-refresh");
        assertThat(mark()).isEqualTo("03-09");

        run(FULL_REFRESH);
        assertThat(query("SELECT \"Amount\" FROM fin.journal WHERE \"Line_ID\" = 'B'"))
                .containsExactly("n/a");
    }

    @Test
    void aRowThatTheWarehouseRefusesLeavesTableAndMark() {
        incremental();
        put("first 03-01 1");
        run();
        query("CREATE UNIQUE INDEX one_of_each ON fin.journal (\"Memo\")");
        put("A 03-05 1", "B 03-09 1");
        journal.update("A", "Memo", "same").update("B", "Memo", "same");

        tryRun().expect(NEEDS_A_PERSON);
        assertThat(rows()).containsExactly("first 03-01 1");
        assertThat(mark()).isEqualTo("03-01");
        assertThat(scratchTables()).isEmpty();

        journal.update("B", "Memo", "other");
        run();
        assertThat(rows()).containsExactly("A 03-05 1", "B 03-09 1", "first 03-01 1");
        assertThat(mark()).isEqualTo("03-09");
    }

    @Test
    void rowsDoNotStayWhenTheirMarkCannotBeStoredAndAreNotDoubledWhenItIsLost() {
        incremental("scd_type: SCD_TYPE_2");
        put("first 03-01 1");
        run();
        put("A 03-05 1", "B 03-09 1");

        // The append to the log is the commit's last step, after the rows are merged.
        query("CREATE UNIQUE INDEX one_of_each ON fin.journal_inc (origin)");
        tryRun().expect(NEEDS_A_PERSON);
        assertThat(rows()).containsExactly("first 03-01 1");
        assertThat(mark()).isEqualTo("03-01");

        query("DROP INDEX fin.one_of_each");
        run();
        query("DELETE FROM fin.journal_inc WHERE increment_value = DATE '2026-03-09'");
        assertThat(run().summary(INSERTED, MARK_BEFORE, MARK_AFTER))
                .isEqualTo("0 2026-03-01 2026-03-09");
        assertThat(rows()).containsExactly("A 03-05 1", "B 03-09 1", "first 03-01 1");
    }

    @Test
    void ofTwoRunsAtOnceTheSecondIsRefusedAndOtherTablesGoOn() throws Exception {
        Report other = tenant.addReport(journalNamed("Other"));
        write(
                "other.yml",
                "resources: {pipelines: {p: {schema: fin, ingestion_definition: {objects: [report: {source_url: '"
                        + other.url()
                        + "'}]}}}}");
        incremental();
        put("A 03-09 1");
        tenant.faults().when(request -> !request.isSchema(), 1, Fault.stallBeforeHeaders());
        Background first = new Background(this::tryRun).start();
        tenant.faults().awaitStalled(1);

        tryRun().expect(TRY_AGAIN);
        run(file("other.yml"));
        tenant.faults().release();

        first.result().expect(DONE);
        assertThat(rows()).containsExactly("A 03-09 1");
        assertThat(mark()).isEqualTo("03-09");
    }

    @Test
    void aTableThatSomeoneEmptiedIsLoadedFromTheStart() {
        incrementalWith(
                List.of(FROM_MARCH.replace("2026-03", "2023-03"), UP_TO_TODAY),
                "deletes.sweep-range: all",
                "deletes.max-share: 1");
        put("A 2023-03-02 1", "B 2025-03-05 2", "C 03-09 3");
        run();
        query("TRUNCATE fin.journal");
        tenant.faults()
                .when(
                        request -> !request.isSchema() && request.date("To").getYear() == 2025,
                        Fault.status(400));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("was emptied since its last load");
        assertThat(mark())
                .as("the mark of the first slice, not the old one")
                .isEqualTo("2023-03-02");
        tenant.faults().clear();
        run();
        assertThat(rows()).containsExactly("A 2023-03-02 1", "B 2025-03-05 2", "C 03-09 3");

        journal.clear();
        assertThat(run(SWEEP).summary(DELETED)).as("a share of 1 allows anything").isEqualTo("3");
        assertThat(run().messages()).doesNotContain("emptied");
        assertThat(asked()).containsExactly("03-09..03-10");
    }
}
