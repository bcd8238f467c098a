package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static org.assertj.core.api.Assertions.assertThat;

/** The options that choose, name and type columns. */
class ColumnOptionsITCase extends ShapesTestBase {

    @Test
    void includedColumnsShutOutTheRestButNotKeyAndCursor() {
        incremental("include_columns: [amount]");
        put("A 03-09 1");
        run();
        assertThat(columns()).containsExactly("Line_ID", "Posted", "Amount", "_loaded_at");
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
        run(FULL_REFRESH);
        assertThat(columns()).doesNotContain("Secret", "Unlisted");
        incremental("columns.on-new: fail");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("columns.on-new is fail: Secret.");
        incremental("columns.on-new: fail", "column.Secret.name: told");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("columns.on-new is fail: Unlisted.");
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
        assertThat(run().messages()).contains("Line_ID is now line_id", "keep their wider types");
        assertThat(columns()).containsExactly("line_id", "posted", "amount", "memo", "_loaded_at");
        journal.renameColumn("Memo", "Remark").update("B", "Remark", "moved");
        incremental(
                "row_filter: Amount > 0",
                "columns.naming: snake_case",
                "column.Remark.name: memo",
                "column.Amount.type: STRING");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("Amount is DECIMAL(38, 18) in the table, but is now STRING");
        incremental(
                "columns.naming: snake_case",
                "column.Remark.name: memo",
                "column.Amount.type: STRING");
        run(FULL_REFRESH);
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
        assertThat(run().messages()).contains("column.Amuont names no field");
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
        assertThat(run().messages()).contains("fin.journal: No row has a column to load");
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
}
