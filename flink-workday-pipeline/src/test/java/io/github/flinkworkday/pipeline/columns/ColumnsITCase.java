package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DIFFERENCES;
import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_BEFORE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;

/** Which fields become which columns, and those that must never be stored in clear. */
class ColumnsITCase extends PipelineTestBase {
    private static final String SECRET = "hash-secret: a secret of the test";

    @ParameterizedTest
    @CsvSource({
        "exclude_columns: [Memo], true",
        "exclude_columns: [Memo], false",
        "hash-columns: Memo, true",
        "hash-columns: Memo, false"
    })
    void aRenamedAliasDoesNotLetAGuardedValueIn(String guard, boolean hasXsd) throws IOException {
        if (!hasXsd) {
            journal.enable(Quirk.NO_SCHEMA);
        }
        String[] secret = guard.startsWith("hash") ? new String[] {SECRET} : new String[0];
        put("A 03-09 1");
        journal.update("A", "Memo", "CANARY");
        incremental(with(secret, guard));
        run();

        journal.renameColumn("Memo", "Tax_Number");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("names Memo, which the report does not show", "Tax_Number");
        incremental(
                with(
                        with(secret, guard.replace("Memo", "Tax_Number")),
                        guard.startsWith("hash")
                                ? "column.Tax_Number.name: Memo"
                                : "scd_type: SCD_TYPE_1"));
        run();
        assertThat(columns()).doesNotContain("Tax_Number");
        assertThat(
                        Files.readString(
                                folder.resolve("warehouse.duckdb"), StandardCharsets.ISO_8859_1))
                .doesNotContain("CANARY");
        verify().expect(DONE);
    }

    @Test
    void aHashedFieldThatIsGoneCanLeaveTheFileWithoutARefresh() {
        put("A 03-09 1");
        incremental("hash-columns: Memo", SECRET);
        run();
        journal.dropColumn("Memo");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("If it is gone, remove the name");
        incremental();

        assertThat(run().summary(UPDATE, MARK_BEFORE)).isEqualTo("increment 2026-03-09");
    }

    @Test
    void anExcludedNameThatTheXsdLacksIsRefusedUnlessTheFileVouchesForIt() {
        journal.addColumn(Column.text("SSN").notInSchema());
        put("A 03-09 1");
        journal.update("A", "SSN", "CANARY");
        snapshot("exclude_columns: [SSN]");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("exclude_columns names SSN", "xsd.unlisted");
        assertThat(reportRequests()).isEmpty();

        snapshot("exclude_columns: [SSN]", "xsd.unlisted: SSN");
        run();
        assertThat(columns()).doesNotContain("SSN");
    }

    @Test
    void aRenamedKeyGoesOnFromItsMark() {
        put("A 03-02 1", "B 03-09 2");
        incremental();
        run();
        journal.renameColumn("Line_ID", "Line");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("column.<new alias>.name");
        incremental("primary_keys: [Line]", "column.Line.name: Line_ID");
        run();

        assertThat(asked()).containsExactly("03-09..03-10");
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 2");
    }

    @Test
    void aRenamedMemberOfAGroupStaysOne() {
        journal.addColumn(Column.group("Lines", Column.text("Account"), Column.decimal("Hours")));
        put("A 03-09 1");
        journal.update("A", "Lines", List.of(ReportRow.of("Account", "6100", "Hours", 8)));
        incremental();
        run();
        journal.dropColumn("Lines")
                .addColumn(Column.group("Lines", Column.text("Account"), Column.decimal("Worked")));
        journal.update("A", "Lines", List.of(ReportRow.of("Account", "6100", "Worked", 9)));

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("set column.Lines.Worked.name: Hours");
        incremental("column.Lines.Worked.name: Hours");
        run();

        assertThat(query("SELECT CAST(\"Lines\"[1].\"Hours\" AS int) FROM fin.journal"))
                .containsExactly("9");
    }

    @Test
    void versionsWithoutATypeAreNotOrderedAsText() {
        Report versions =
                tenant.addReport(
                        Report.named("Versions")
                                .columns(Column.text("ID"), Column.decimal("Version"))
                                .enable(Quirk.NO_SCHEMA)
                                .row("A", 9)
                                .row("A", 10)
                                .build());
        pipeline(report(versions.url(), "versions", "primary_keys: ID", "sequence_by: Version"));
        assertThat(tryRun().expect(WRONG_INPUT).messages())
                .contains("9 after 10", "column.Version.type");

        editFile("options:", "options: {column.Version.type: INT}");
        Result loaded = run();

        assertThat(query("SELECT * EXCLUDE (_loaded_at) FROM fin.versions"))
                .containsExactly("A 10");
        assertThat(loaded.summary(INSERTED)).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: Line_ID", "scd_type: SCD_TYPE_1"})
    void theLastValueOfAColumnCanBeCleared(String setting) {
        journal.enable(Quirk.NO_SCHEMA);
        put("A 03-02 1", "B 03-03 2");
        journal.update("A", "Memo", "x");
        snapshot(setting);
        run();

        journal.update("A", "Memo", null);
        verify().expect(DIFFERENCES);
        run();
        assertThat(query("SELECT count(\"Memo\") FROM fin.journal")).containsExactly("0");
        verify().expect(DONE);
    }

    @Test
    void verifyNamesTheColumnsThatItSkipped() {
        put("A 03-02 1");
        snapshot("primary_keys: Line_ID");
        run();
        journal.dropColumn("Memo");
        assertThat(verify().expect(DONE).messages())
                .contains("Not compared: Memo")
                .doesNotContain("equals");
    }

    @Test
    void idsThatAreDroppedAreNamed() {
        journal.enable(Quirk.NO_SCHEMA).addColumn(Column.instance("Company"));
        put("A 03-02 1");
        journal.update("A", "Company", "Acme");
        pipeline(report(journal.url().replace("json", "xml"), "journal"));
        assertThat(check().expect(DONE).text()).contains("without its ids");
        assertThat(run().messages()).contains("without its ids", "To keep them");
        assertThat(run().messages()).doesNotContain("without its ids");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anExactNameWinsOverANearOne(boolean hasXsd) {
        if (!hasXsd) {
            journal.enable(Quirk.NO_SCHEMA);
        }
        journal.addColumn(Column.text("location")).addColumn(Column.text("Location"));
        put("A 03-02 1", "B 03-03 2");
        journal.update("A", "location", "CANARY").update("B", "Location", "Leeds");
        snapshot("primary_keys: Line_ID", "exclude_columns: [location]");
        run();
        assertThat(query("SELECT \"Location\" FROM fin.journal ORDER BY \"Line_ID\""))
                .containsExactly("null", "Leeds");
    }

    @Test
    void aMisspeltExclusionNamesTheFieldThatMayBeMeant() {
        snapshot("exclude_columns: [Line]");

        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("Did you mean 'Line_ID'");
    }

    @Test
    void withoutAnXsdColumnsComeFromAllRowsAsText() {
        journal.enable(Quirk.NO_SCHEMA);
        incremental();
        put("A 03-01 1", "B 03-09 1");
        journal.update("B", "Memo", "x");

        assertThat(run().messages()).contains("has no XSD");
        assertThat(
                        query(
                                "SELECT typeof(\"Posted\"), typeof(\"Amount\"), \"Memo\" FROM fin.journal ORDER BY \"Line_ID\""))
                .containsExactly("DATE VARCHAR null", "DATE VARCHAR x");

        journal.update("B", "Memo", null)
                .addColumn(Column.text("Region"))
                .update("B", "Region", "North");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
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
    void aLostValueInALaterColumnOfTheSequenceStopsTheRun() {
        incremental("sequence_by: [Line_ID, Amount]", "cursor.column: Posted");
        put("A 03-09 7");
        run();

        journal.hideColumn("Amount");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("no longer has a value for Amount");
    }

    private static String[] with(String[] lines, String line) {
        return Stream.concat(Stream.of(lines), Stream.of(line)).toArray(String[]::new);
    }
}
