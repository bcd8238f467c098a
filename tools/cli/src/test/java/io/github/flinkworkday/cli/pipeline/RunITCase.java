package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class RunITCase extends PipelineTestBase {
    @Test
    void theManualsFileRuns() {
        tenant.addReport(SampleReport.payrollJournal().rows(20).editable());
        tenant.addReport(SampleReport.workers().rows(5).editable());
        cli.write(
                "p.yml",
                Docs.example("docs/pipelines.md", "file")
                        .replace("https://wd.example", tenant.baseUrl()));

        assertThat(run("--today", "2025-02-12").out())
                .contains(
                        "hr.journal,increment,done",
                        ",20,20,0,0,,2025-02-10",
                        "hr.workers,snapshot,done,all,1,5,5");
        assertThat(folder.resolve("payroll.duckdb")).exists();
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

        run("--today", "2026-03-25");

        assertThat(asked()).containsExactly("03-04..03-25");
        assertThat(rows()).containsExactly("A 03-04 1", "B 03-11 1");
    }

    @Test
    void aVersionNumberOrdersRowsApartFromTheCursor() {
        incremental("sequence_by: Amount", "cursor.column: Posted");
        put("A 03-09 7");
        run();
        put("A 03-10 5");
        run();
        assertThat(rows()).containsExactly("A 03-09 7");

        journal.hideColumn("Amount");
        assertThat(command("run").expect(1).err()).contains("no longer has a value for Amount");
        assertThat(rows()).containsExactly("A 03-09 7");
        run("--full-refresh");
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
    void aChangedDefinitionAsksForAFullRefreshWhichKeepsTheTableUntilItIsWhole() {
        incremental();
        put("A 03-09 1");
        run();

        incremental("primary_keys: [Line_ID, Posted]");
        assertThat(command("run").expect(1).err())
                .contains("key or cursor changed", "--full-refresh");
        incremental("row_filter: Amount > 0");
        assertThat(command("run").expect(1).err()).contains("row_filter changed");
        journal = tenant.addReport(journalNamed("Journal_2"));
        put("B 03-02 1", "C 03-09 1");
        incremental();
        assertThat(command("run").expect(1).err()).contains("URL, parameters or prompts changed");
        assertThat(asked()).isEmpty();

        tenant.faults()
                .when(
                        request -> "2026-03-10".equals(request.parameter("To")),
                        1,
                        Fault.notAuthorized());
        command("run", "--full-refresh").expect(1);
        assertThat(rows()).containsExactly("A 03-09 1");

        run("--full-refresh");
        assertThat(rows()).containsExactly("B 03-02 1", "C 03-09 1");
    }

    @Test
    void oneReportsFailureDoesNotStopTheOthers() {
        Report busy = tenant.addReport(journalNamed("Busy"));
        tenant.faults().when(request -> request.report().equals("Busy"), Fault.status(503));
        pipeline(
                report(busy.url(), "busy"),
                report(journal.url().replace("Journal", "Missing"), "missing"),
                report(journal.url(), "journal"));
        put("A 03-09 1");

        Cli.Result result = command("run").expect(1);

        assertThat(result.lines())
                .map(line -> line.split(",")[2])
                .containsExactly("result", "failed", "failed", "done");
        assertThat(result.err())
                .contains("Warning: ", "Error: fin.busy: ", "Error: fin.missing: ", "404");
        assertThat(rows()).containsExactly("A 03-09 1");
        command("run", "--table", "fin.busy").expect(75);
    }

    @Test
    void aWrongPasswordIsSentOnceForAllReportsAndEndsALoop() {
        pipeline(report(journal.url(), "one"), report(journal.url(), "two"));
        tenant.signIn().changePassword("another");

        Cli.Result result = command("run", "--every", "1ms").expect(1);

        assertThat(tenant.signIn().failedSignIns()).isOne();
        assertThat(result.err())
                .containsOnlyOnce(": Not tried")
                .doesNotContain("simulated-password");
    }

    @Test
    void aLoopGoesOnUntilItIsInterruptedWhichLosesNothing() throws Exception {
        incremental();
        put("A 03-08 1", "B 03-10 1");
        tenant.faults()
                .when(
                        request ->
                                "2026-03-10".equals(request.parameter("From"))
                                        && cli.outSoFar().contains("done"),
                        Fault.stallMidBody());
        FutureTask<Cli.Result> loop =
                new FutureTask<>(() -> cli.onTerminal().run("run", "p.yml", "--every", "1ms"));
        Thread thread = new Thread(loop);
        thread.start();
        tenant.faults().awaitStalled(1);

        thread.interrupt();

        assertThat(loop.get().expect(130).err())
                .contains("fin.journal [####################] 100%", "Interrupted.");
        assertThat(rows()).containsExactly("A 03-08 1", "B 03-10 1");
        assertThat(query("SELECT count(*) FROM fin.journal_inc")).containsExactly("1");
        assertThat(scratchTables()).isEmpty();
    }

    @Test
    void aDryRunAsksForNoRowsAndCreatesNothing() {
        incremental();

        assertThat(summary(run("--dry-run"), "result", "range"))
                .isEqualTo("dry run 2026-03-01 to 2026-03-10");
        assertThat(asked()).isEmpty();
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();
    }

    @Test
    void aRowThatStopsMatchingTheFilterLeavesTheTable() {
        incremental("row_filter: amount != 0 AND line_id <> \"C\" AND posted >= DATE '2026-03-02'");
        put("A 03-09 1", "B 03-09 1", "C 03-09 1", "D 03-01 1");
        run();
        put("B 03-09 0");
        assertThat(command("verify").expect(3).out()).contains("extra,B").hasLineCount(2);

        run();

        assertThat(rows()).containsExactly("A 03-09 1");
        incremental("row_filter: Amont > 1");
        assertThat(command("run", "--full-refresh").expect(2).err())
                .contains("p.yml, line 14: row_filter must be a condition", "Amont");
    }

    @Test
    void withoutAnXsdColumnsComeFromAllRowsAsText() {
        journal.enable(Quirk.NO_SCHEMA);
        incremental();
        put("A 03-01 1", "B 03-09 1");
        journal.update("B", "Memo", "x");

        assertThat(run().err()).contains("has no XSD");
        assertThat(
                        query(
                                "SELECT typeof(\"Posted\"), typeof(\"Amount\"), \"Memo\" FROM fin.journal ORDER BY \"Line_ID\""))
                .containsExactly("DATE VARCHAR null", "DATE VARCHAR x");

        journal.update("B", "Memo", null)
                .addColumn(Column.text("Region"))
                .update("B", "Region", "North");
        assertThat(command("run").expect(1).err())
                .contains("no longer has Memo, and now has Region");
        incremental("column.Region.name: Region");
        run();
        assertThat(query("SELECT \"Memo\", \"Region\" FROM fin.journal WHERE \"Line_ID\" = 'B'"))
                .containsExactly("null North");
    }

    @Test
    void aFieldThatTheXsdLacksIsLoadedAndEmptiedWhenItVanishes() {
        journal.addColumn(Column.text("Extra").notInSchema());
        snapshot("primary_keys: Line_ID");
        put("A 03-01 1");
        journal.update("A", "Extra", "x");
        run();
        run();
        assertThat(asked()).hasSize(1);

        journal.dropColumn("Extra");
        run();
        assertThat(query("SELECT \"Extra\" FROM fin.journal")).containsExactly("null");
    }

    @Test
    void aSavedResponseBecomesATableFromItsUrlAlone() {
        String url =
                tenant.addSavedReport(
                        "Roles",
                        Format.JSON,
                        """
                {"Report_Entry": [{"Role": "007"}, {"Role": "8", "Areas_group": [{"Area": "North"}, {"Area": "South"}]}]}
                """
                                .getBytes(UTF_8));

        cli.ok("run", url);

        assertThat(
                        query(
                                "SELECT \"Role\", \"Areas_group\"[2].\"Area\" FROM workday.\"Roles\" ORDER BY 1"))
                .containsExactly("007 null", "8 South");
    }

    @Test
    void includedColumnsShutOutTheRestButNotKeyAndCursor() {
        incremental("include_columns: [amount]");
        put("A 03-09 1");
        run();
        assertThat(columns()).containsExactly("Line_ID", "Posted", "Amount", "_loaded_at");
    }

    @Test
    void hashedAndExcludedValuesReachNeitherWarehouseNorLog() throws IOException {
        journal.addColumn(
                Column.group(
                        "Pay_group",
                        Column.text("Bank"),
                        Column.text("Account"),
                        Column.decimal("Salary")));
        put("A 03-09 987654321");
        journal.update("A", "Memo", "CANARY")
                .update(
                        "A",
                        "Pay_group",
                        List.of(
                                ReportRow.of(
                                        "Bank", "open", "Account", "CANARY", "Salary", 987654321)));
        String[] hiding = {
            "exclude_columns: [Memo, Pay_group.Account]",
            "hash-columns: [amount, Pay_group.Salary]",
            "hash-secret: CANARY-secret-of-some-length"
        };
        incremental(hiding);

        String log = run("--verbose").err();

        assertThat(columns()).doesNotContain("Memo");
        assertThat(
                        query(
                                "SELECT \"Amount\" = \"Pay_group\"[1].\"Salary\", \"Pay_group\"[1].\"Bank\" FROM fin.journal"))
                .containsExactly("true open");
        assertThat(
                        log
                                + new String(
                                        Files.readAllBytes(folder.resolve("warehouse.duckdb")),
                                        StandardCharsets.ISO_8859_1))
                .doesNotContain("CANARY", "987654321");

        incremental(hiding[0], hiding[1], hiding[2] + "2");
        assertThat(command("run").expect(1).err())
                .contains("hash-secret changed")
                .doesNotContain("CANARY");
        incremental("exclude_columns: [Mem0]");
        assertThat(command("run").expect(2).err())
                .contains("no column Mem0 to exclude or hash. Did you mean 'Memo'?");
        journal.enable(Quirk.NO_SCHEMA);
        assertThat(command("run", "--full-refresh").expect(2).err())
                .contains("Did you mean 'Memo'?");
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

        assertThat(summary(run(), "inserted", "mark_before", "mark_after"))
                .isEqualTo("1 2026-11-01T08:30:00.120Z 2026-11-01T09:10:00Z");
    }

    @Test
    void exclusivePromptsStopTheRunUntilTheyAreDeclared() {
        journal.changePrompt("From", Prompt::exclusive).changePrompt("To", Prompt::exclusive);
        IntStream.rangeClosed(1, 10)
                .forEach(n -> put("L" + n + " " + day("03-01").withDayOfMonth(n) + " 1"));
        incremental();
        assertThat(command("run").expect(1).err()).contains("cursor.prompts");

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

    @Test
    void aSplitPromptCutsASnapshot() {
        put("A 03-01 1", "B 03-01 1");
        journal.update("A", "Memo", "east")
                .update("B", "Memo", "west")
                .putPrompt(Prompt.value("Area", "Memo").required());
        snapshot("split.prompt: Area", "split.values: [east, west]");

        run();

        assertThat(reportRequests())
                .map(request -> request.parameter("Area"))
                .containsExactly("east", "west");
        assertThat(rows()).hasSize(2);
    }

    @Test
    void aSnapshotHasNoMarkToRewind() {
        put("A 03-02 1");
        snapshot("primary_keys: [Line_ID]");
        run();

        assertThat(cli.run("rewind", "fin.journal", "2026-03-01").expect(2).err())
                .contains("fin.journal has no mark to set");
        assertThat(mark()).isEqualTo("null");
    }

    @Test
    void aSnapshotReplacesAnotherProgramsRowsOnlyWhenTold() {
        query("CREATE SCHEMA fin; CREATE TABLE fin.journal AS SELECT 'mine' AS note");
        put("A 03-02 1");
        snapshot();

        assertThat(command("run").expect(1).err()).contains("rows that no pipeline loaded");
        assertThat(command("check").expect(1).out()).contains("warehouse,failed");
        assertThat(query("SELECT note FROM fin.journal")).containsExactly("mine");

        run("--full-refresh");
        run();
        assertThat(rows()).containsExactly("A 03-02 1");
    }

    @Test
    void aLostValueInALaterColumnOfTheSequenceStopsTheRun() {
        incremental("sequence_by: [Line_ID, Amount]", "cursor.column: Posted");
        put("A 03-09 7");
        run();

        journal.hideColumn("Amount");
        assertThat(command("run").expect(1).err()).contains("no longer has a value for Amount");
    }

    @Test
    void aDryRunShowsASweepThatIsDue() {
        incremental("deletes.sweep-range: all", "deletes.sweep-interval: 1 d");
        put("A 03-02 1");
        run();
        assertThat(run("--dry-run").out()).doesNotContain("sweep");

        clock.advance(Duration.ofDays(2));
        assertThat(run("--dry-run").lines()).hasSize(3).last().asString().contains("sweep");
    }

    @Test
    void aVariableWithoutAValueIsAWrongArgument() {
        incremental();
        assertThat(command("run", "--var", "a,b=1").expect(2).err()).contains("a has no value");
    }

    @Test
    void aLogOfANewerReleaseNeedsAPerson() {
        incremental();
        put("A 03-02 1");
        run();
        query("UPDATE fin._incremental_tables SET format_version = 2");

        assertThat(cli.run("log").expect(1).err()).contains("fin.", "version 2");
        assertThat(cli.run("reset", "fin.journal").expect(1).err()).contains("version 2");
    }
}
