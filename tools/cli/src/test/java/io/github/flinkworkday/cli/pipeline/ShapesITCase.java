package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

import static org.assertj.core.api.Assertions.assertThat;

/** The options of the recipes, where one warehouse shows enough. */
class ShapesITCase extends ShapesTestBase {

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: [Line_ID]", "primary_keys: []"})
    void aNewSplitValueGetsItsHistory(String key) {
        Report memos =
                tenant.addReport(
                        Report.named("Memos").columns(Column.text("Memo")).row("x").build());
        journal.putPrompt(Prompt.value("Kind", "Memo"));
        put("A 03-01 1", "B 03-09 2", "C 03-02 3");
        journal.update("A", "Memo", "x").update("B", "Memo", "x").update("C", "Memo", "y");
        bySplitValues(memos, key);
        run();
        assertThat(rows()).containsExactly("A 03-01 1", "B 03-09 2");
        memos.add(ReportRow.of("Memo", "y"));
        assertThat(run().err()).contains("has new values");
        assertThat(rows()).containsExactly("A 03-01 1", "B 03-09 2", "C 03-02 3");
        run();
        assertThat(askedFor("Kind", "From"))
                .containsExactlyInAnyOrder("x 2026-03-09", "y 2026-03-09");
    }

    @Test
    void anOlderVersionUnderANewSplitValueDoesNotWin() {
        Report memos =
                tenant.addReport(
                        Report.named("Memos").columns(Column.text("Memo")).row("x").build());
        journal.putPrompt(Prompt.value("Kind", "Memo"))
                .add(
                        ReportRow.of(
                                "Line_ID", "A", "Posted", day("03-05"), "Amount", 1, "Memo", "x"),
                        ReportRow.of(
                                "Line_ID", "A", "Posted", day("03-02"), "Amount", 2, "Memo", "y"),
                        ReportRow.of(
                                "Line_ID", "B", "Posted", day("03-09"), "Amount", 3, "Memo", "x"));
        bySplitValues(memos, "primary_keys: [Line_ID]");
        run();
        memos.add(ReportRow.of("Memo", "y"));
        assertThat(run().err()).contains("has new values");
        assertThat(rows()).containsExactly("A 03-05 1", "B 03-09 3");
    }

    @Test
    void anOutageDoesNotCloseAPartitionEarly() {
        Report headcount = headcount().hire(day("2025-01-01"), worker("A", "Clerk"));
        recipe("as-of", "partition.as_of.may-repeat: true");
        editFile("from: 2023-03-31", "from: 2025-12-31");
        run();
        headcount.hire(day("02-20"), worker("B", "Cook"));
        clock.set(day("05-02"));
        run();
        assertThat(askedFor("Effective_as_of_Date"))
                .containsExactlyInAnyOrder("2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30");
        assertThat(query("SELECT min(as_of) FROM fin.\"Headcount\" WHERE \"Employee_ID\" = 'B'"))
                .containsExactly("02-28");
    }

    @Test
    void aBadRowKeepsItsVersionInAFilteredHistoryOfPartitions() {
        String[] file = {
            "primary_keys: Line_ID",
            "scd_type: SCD_TYPE_2",
            "row_filter: Amount < 100",
            "deletes.mode: soft",
            "on-bad-row: set-aside",
            "hash-columns: Line_ID",
            "hash-secret: ${env:WORKDAY_PASSWORD}",
            "partition.day.prompt: To",
            "partition.day.from: 2026-03-09",
            "partition.day.every: day",
            "columns.naming: snake_case"
        };
        Supplier<List<String>> versions =
                () ->
                        query(
                                "SELECT day, CAST(amount AS int), \"__END_AT\" IS NULL FROM fin.journal ORDER BY 1, 2");
        put("A 03-01 1", "B 03-10 2");
        snapshot(file);
        run();
        journal.update("A", "Amount", Raw.text("n/a"));
        put("B 03-10 200");
        assertThat(summary(run("--sweep"), "deleted", "set_aside")).isEqualTo("1 2");
        assertThat(versions.get()).containsExactly("03-09 1 true", "03-10 1 true", "03-10 2 false");
        put("A 03-01 3");
        assertThat(summary(run(), "requests", "updated", "set_aside")).isEqualTo("2 2 0");
        assertThat(versions.get())
                .containsExactly(
                        "03-09 1 false",
                        "03-09 3 true",
                        "03-10 1 false",
                        "03-10 2 false",
                        "03-10 3 true");
    }

    @Test
    void aRowWithNeitherKeyNorUsableDateStaysSetAsideUntilItIsMended() {
        put("A 03-09 1", "B 03-02 2");
        // The prompts filter the true date, and the column shows a spoilt one.
        journal.addColumn(Column.date("Shown"))
                .update("A", "Shown", day("03-09"))
                .update("B", "Shown", Raw.text("20260-03-02"));
        incremental("primary_keys: []", "sequence_by: Shown", "on-bad-row: set-aside");
        run();
        assertThat(summary(run(), "set_aside")).isEqualTo("1");
        journal.update("B", "Shown", day("03-02"));
        assertThat(summary(run(), "set_aside")).isEqualTo("0");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-02 2");
    }

    @Test
    void aFullRefreshKeepsTheStoredVersionOfABadRowUnlessItChangesTypes() {
        put("A 03-09 1", "B 03-02 2000");
        incremental("on-bad-row: set-aside");
        run();
        journal.update("B", "Amount", Raw.text("n/a"));
        assertThat(summary(run("--full-refresh"), "deleted", "set_aside")).isEqualTo("0 1");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-02 2000");
        snapshot(
                "primary_keys: Line_ID", "on-bad-row: set-aside", "columns.decimal: DECIMAL(3, 0)");
        assertThat(summary(run("--full-refresh"), "set_aside")).isEqualTo("1");
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    @Test
    void aSweepOfAHiddenCursorRefusesADayBeforeTheMark() {
        workers()
                .add(
                        worker("A", "Clerk"),
                        worker("B", "Cook").with("Changed", Instant.parse("2019-05-05T10:00:00Z")));
        recipe("changed");
        run();
        assertThat(command("run", "--sweep", "--today", "2026-01-01").expect(2).err())
                .contains("--today is before the mark");
    }

    @Test
    void aFirstLoadOfPartitionsKeepsWhatItHasReadAndAResetStartsOver() {
        headcount().hire(day("2025-01-01"), worker("A", "Clerk"));
        recipe("as-of");
        tenant.faults()
                .when(
                        request -> "2026-01-31".equals(request.parameter("Effective_as_of_Date")),
                        Fault.status(500));
        command("run").expect(75);
        tenant.faults().clear();
        assertThat(summary(run(), "requests"))
                .as("four new, and the last, which the first commit compared with the first")
                .isEqualTo("5");
        cli.ok("reset", "fin.Headcount");
        assertThat(summary(run(), "requests", "inserted")).isEqualTo("36 0");
        query("DELETE FROM fin.\"Headcount\"");
        assertThat(summary(run(), "requests", "inserted")).isEqualTo("36 14");
        recipe("as-of", "column.as_of.name: month");
        assertThat(summary(run("--full-refresh"), "requests", "inserted")).isEqualTo("36 0");
        assertThat(query("SELECT max(month) FROM fin.\"Headcount\"")).containsExactly("02-28");
        pipeline(report(journal.baseUrl().replace("Journal", "Headcount"), "Headcount"));
        assertThat(command("run").expect(1).err()).contains("The partitioning changed");
    }

    @Test
    void aNewFieldIsIgnoredOrStopsTheRunUntilTheFileNamesIt() {
        put("A 03-10 1");
        incremental("columns.on-new: ignore");
        run();
        journal.addColumn(Column.text("Secret"))
                .addColumn(Column.text("Unlisted").notInSchema())
                .update("A", "Secret", "s")
                .update("A", "Unlisted", "u");
        run("--full-refresh");
        assertThat(columns()).doesNotContain("Secret", "Unlisted");
        incremental("columns.on-new: fail");
        assertThat(command("run").expect(1).err()).contains("columns.on-new is fail: Secret.");
        incremental("columns.on-new: fail", "column.Secret.name: told");
        assertThat(command("run").expect(1).err()).contains("columns.on-new is fail: Unlisted.");
        incremental(
                "columns.on-new: fail",
                "column.Secret.name: told",
                "exclude_columns: Unlisted",
                "xsd.unlisted: Unlisted");
        run();
        assertThat(query("SELECT told FROM fin.journal")).containsExactly("s");
    }

    @Test
    void aLoadedTableFollowsNewNamesAndTypes() {
        put("A 03-01 1", "B 03-10 2");
        incremental("row_filter: Amount > 0");
        run();
        incremental(
                "row_filter: Amount > 0",
                "columns.naming: snake_case",
                "columns.decimal: DECIMAL(12, 2)");
        assertThat(run().err()).contains("Line_ID is now line_id", "keep their wider types");
        assertThat(columns()).containsExactly("line_id", "posted", "amount", "memo", "_loaded_at");
        journal.renameColumn("Memo", "Remark").update("B", "Remark", "moved");
        incremental(
                "row_filter: Amount > 0",
                "columns.naming: snake_case",
                "column.Remark.name: memo",
                "column.Amount.type: STRING");
        assertThat(command("run").expect(1).err())
                .contains("Amount is DECIMAL(38, 18) in the table, but is now STRING");
        incremental(
                "columns.naming: snake_case",
                "column.Remark.name: memo",
                "column.Amount.type: STRING");
        run("--full-refresh");
        assertThat(query("SELECT line_id, amount || '!', memo FROM fin.journal ORDER BY 1"))
                .containsExactly("A 1! null", "B 2! moved");
    }

    @Test
    void aReportWithoutAnXsdTakesTheTypesOfTheFile() {
        journal.enable(Quirk.NO_SCHEMA);
        put("A 03-01 1.5");
        snapshot(
                "column.amount.type: DECIMAL(9, 2)",
                "column.Amuont.name: x",
                "partition.day.prompt: From",
                "partition.day.values: 2026-03-01;2026-03-02",
                "column.day.type: DATE");
        run();
        assertThat(query("SELECT day + 1, \"Amount\" * 2 FROM fin.journal"))
                .containsExactly("03-02 3.00");
        assertThat(run().err()).contains("column.Amuont names no field");
    }

    @Test
    void idsAreHashedAndExcludedWithTheirInstance() {
        String url =
                companies().add(ReportRow.of("Company", company("c1"))).baseUrl() + "?format=xml";
        pipeline(
                report(
                        url,
                        "hashed",
                        "include_columns: Company_WID",
                        "columns.ids: WID",
                        "hash-columns: Company",
                        "hash-secret: ${env:WORKDAY_PASSWORD}"),
                report(url, "journal", "exclude_columns: Company", "columns.ids: WID"));
        assertThat(run().err()).contains("fin.journal: No row has a column to load");
        assertThat(query("SELECT \"Company_WID\" FROM fin.hashed"))
                .singleElement()
                .asString()
                .matches("\\p{XDigit}{32,}");
    }

    @Test
    void trackedChangesFollowARenamedColumn() {
        put("A 03-10 1");
        snapshot("primary_keys: Line_ID", "track-changes: true");
        run();
        put("A 03-10 2");
        snapshot("primary_keys: Line_ID", "track-changes: true", "column.Amount.name: total");
        run();
        assertThat(query("SELECT CAST(total AS int) FROM fin.journal_changes ORDER BY 1"))
                .containsExactly("1", "2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
      column.Amuont.name: x | Did you mean
      column.Amount.typ: INT | column.<field>.type
      column.Amount.type: MONEY | must be a type of Flink SQL
      column.Amount.name: x&column.Memo.name: X | that name is taken
      column.Amount.name: _loaded_at | that name is taken, reserved
      columns.decimal: STRING | a type of numbers
      columns.ids: WID | xml
      child-views: true | needs primary_keys
      partition.p.prompt: To&partition.p.values: a&hash-columns: p&hash-secret: ${env:WORKDAY_PASSWORD} | hash
            on-bad-row: skip | fail or set-aside
            partition.p.prompt: To&partition.p.values: a&deletes.sweep-interval: 7 d | schedule run --sweep
      partition.Memo.prompt: To&partition.Memo.values: a | would take the place of the report's field
      partition.p.prompt: To&partition.p.values-from: fin.journal.Memo | goes round in a circle
      partition.p.prompt: To&partition.p.values-from: Memo | takes schema.table.column
      """)
    void aWrongOptionIsRefusedBeforeTheReportIsRun(String options, String words) {
        snapshot(options.split("&"));
        assertThat(command("run").expect(2).err()).contains("p.yml", words);
        assertThat(reportRequests()).isEmpty();
    }

    private void bySplitValues(Report memos, String key) {
        pipeline(
                report(
                        journal.url(),
                        "journal",
                        key,
                        "sequence_by: Posted",
                        "workday_report_parameters:\n  parameters:\n    "
                                + FROM_MARCH
                                + "\n    "
                                + UP_TO_TODAY,
                        "split.prompt: Kind",
                        "split.values-from: memos.Memo"),
                report(memos.url(), "memos"));
    }
}
