package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import static org.assertj.core.api.Assertions.assertThat;

@ParameterizedClass
@EnumSource(
        value = PipelineTestBase.Destination.class,
        names = {"DUCKDB", "POSTGRES"})
class RunOnEachWarehouseITCase extends PipelineTestBase {
    @Parameter Destination destination;

    @Override
    Destination destination() {
        return destination;
    }

    @Test
    void aDatabricksBundleRunsWithOnlyItsUrlChanged() {
        cli.write(
                "p.yml",
                Docs.example("docs/databricks.md", "bundle")
                        .replaceFirst("https://\\S+", journal.url()));
        put("early 2024-06-30 1", "A 2024-07-01 2", "B 03-05 3", "lagging 03-09 4");

        run();
        assertThat(rows()).containsExactly("A 2024-07-01 2", "B 03-05 3");

        Cli.Result second = run();
        assertThat(asked()).containsExactly("03-05..03-08");
        assertThat(second.lines())
                .containsExactly(
                        "table,update,result,range,requests,read,inserted,updated,deleted,mark_before,mark_after",
                        "fin.journal,increment,done,2026-03-05 to 2026-03-08,1,1,0,0,0,2026-03-05,2026-03-05");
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

        cli.ok("rewind", "fin.journal", "2026-03-07");
        assertThat(summary(run("--dry-run"), "range")).isEqualTo("2026-03-07 to 2026-03-10");

        cli.ok("reset", "fin.journal");
        run();
        assertThat(rows()).containsExactly("A 03-02 2", "B 03-09 2", "C 03-05 2");

        query("DROP TABLE fin.journal");
        assertThat(summary(run(), "inserted", "mark_before", "mark_after"))
                .isEqualTo("3  2026-03-09");
    }

    @Test
    void aBackfillDeletesNothingAndKeepsLaterVersionsAndTheMark() {
        incremental();
        put("gone 03-02 1", "moved 03-09 1", "edited 03-03 1");
        run();
        journal.delete("gone");
        put("old 02-10 2", "moved 03-02 2", "edited 03-03 2");

        run("--from", "2026-02-01", "--to", "2026-03-04");

        assertThat(rows())
                .containsExactly("edited 03-03 2", "gone 03-02 1", "moved 03-09 1", "old 02-10 2");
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

        assertThat(summary(run(), "update", "requests", "inserted", "deleted"))
                .isEqualTo("snapshot 1 1 1");
        assertThat(rows()).containsExactly("A 03-02 1", "A 03-02 1", "C 03-04 1");
    }

    @Test
    void historyKeepsEachRealChangeThroughAFullRefresh() {
        incremental("scd_type: SCD_TYPE_2");
        put("A 03-09 1", "B 03-09 1");
        run();
        put("A 03-09 2");
        run();
        journal.delete("B");
        run("--full-refresh");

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

        assertThat(summary(command("run").expect(1), "result", "inserted", "mark_after"))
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
        assertThat(run().err())
                .contains(
                        "New in the table: Region",
                        "Warning: fin.journal: The column Memo is no longer in the report");
        assertThat(query("SELECT \"Memo\", \"Region\" FROM fin.journal"))
                .containsExactly("kept North");

        put("B 03-10 1");
        journal.renameColumn("Line_ID", "Line");
        assertThat(command("run").expect(1).err())
                .contains("primary_keys names Line_ID, which the report does not have");

        journal.renameColumn("Line", "Line_ID")
                .retypeColumn("Amount", Column.Type.TEXT)
                .update("B", "Amount", "n/a");
        assertThat(command("run").expect(1).err())
                .contains(
                        "Amount is DECIMAL(38, 18) in the table, but is now STRING",
                        "--full-refresh");
        assertThat(mark()).isEqualTo("03-09");

        run("--full-refresh");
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

        command("run").expect(1);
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
        command("run").expect(1);
        assertThat(rows()).containsExactly("first 03-01 1");
        assertThat(mark()).isEqualTo("03-01");

        query("DROP INDEX fin.one_of_each");
        run();
        query("DELETE FROM fin.journal_inc WHERE increment_value = DATE '2026-03-09'");
        assertThat(summary(run(), "inserted", "mark_before", "mark_after"))
                .isEqualTo("0 2026-03-01 2026-03-09");
        assertThat(rows()).containsExactly("A 03-05 1", "B 03-09 1", "first 03-01 1");
    }

    @Test
    void ofTwoRunsAtOnceTheSecondIsRefusedAndOtherTablesGoOn() throws Exception {
        Report other = tenant.addReport(journalNamed("Other"));
        cli.write(
                "other.yml",
                "resources: {pipelines: {p: {schema: fin, ingestion_definition: {objects: [report: {source_url: '"
                        + other.url()
                        + "'}]}}}}");
        incremental();
        put("A 03-09 1");
        tenant.faults().when(request -> !request.isSchema(), 1, Fault.stallBeforeHeaders());
        CompletableFuture<Cli.Result> first =
                CompletableFuture.supplyAsync(() -> cli.run("run", "p.yml"));
        tenant.faults().awaitStalled(1);

        cli.run("run", "p.yml").expect(75);
        cli.run("run", "other.yml").expect(0);
        tenant.faults().release();

        first.get().expect(0);
        assertThat(rows()).containsExactly("A 03-09 1");
        assertThat(mark()).isEqualTo("03-09");
    }

    @Test
    void verifyListsWhatASweepThenMends() {
        incremental("deletes.sweep-range: all", "deletes.mode: soft");
        put("gone 03-02 1", "edited 03-03 1", "same 03-09 1", "undated null 1");
        run();
        journal.delete("gone").delete("undated");
        put("edited 03-03 2", "late 03-04 1");

        assertThat(command("verify").expect(3).lines())
                .containsExactly(
                        "table,difference,key,columns",
                        "fin.journal,missing,late,\"\"",
                        "fin.journal,extra,gone,\"\"",
                        "fin.journal,extra,undated,\"\"",
                        "fin.journal,different,edited,Amount");

        assertThat(summary(run("--sweep"), "update", "inserted", "updated", "deleted"))
                .isEqualTo("sweep 1 1 2");
        assertThat(rowsWhere("_deleted_at IS NOT NULL"))
                .containsExactly("gone 03-02 1", "undated null 1");
        assertThat(command("verify").expect(0).err())
                .contains("fin.journal equals the report: 3 rows");
        assertThat(scratchTables()).isEmpty();
    }

    @Test
    void verifyOverARangeLeavesOutAKeyWhoseNewerVersionLiesAfterIt() {
        incremental("primary_keys: Amount");
        put("old 03-02 1", "new 03-09 1", "other 03-03 2");
        run();
        command("verify", "--from", "2026-03-01", "--to", "2026-03-05").expect(0);

        journal.update("other", "Memo", "edited");
        assertThat(
                        command("verify", "--from", "2026-03-01", "--to", "2026-03-05")
                                .expect(3)
                                .lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("different", "Memo");
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"JSON", "XML", "CSV"})
    void theSampleReportLoadsAndVerifiesInEachFormat(Format format) {
        Report workers = tenant.addReport(SampleReport.workers().rows(40).editable());
        pipeline(report(workers.url(format), "journal", "primary_keys: employee_id"));

        run();

        assertThat(query("SELECT \"Employee_ID\", \"Effective_Date\" FROM fin.journal"))
                .containsExactlyInAnyOrderElementsOf(
                        workers.table("Employee_ID", "Effective_Date").stream()
                                .map(row -> row.get(0) + " " + row.get(1))
                                .toList());
        command("verify").expect(0);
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
        assertThat(command("run").expect(1).err()).contains("was emptied since its last load");
        assertThat(mark())
                .as("the mark of the first slice, not the old one")
                .isEqualTo("2023-03-02");
        tenant.faults().clear();
        run();
        assertThat(rows()).containsExactly("A 2023-03-02 1", "B 2025-03-05 2", "C 03-09 3");

        journal.clear();
        assertThat(summary(run("--sweep"), "deleted"))
                .as("a share of 1 allows anything")
                .isEqualTo("3");
        assertThat(run().err()).doesNotContain("emptied");
        assertThat(asked()).containsExactly("03-09..03-10");
    }
}
