package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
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

import static java.nio.charset.StandardCharsets.UTF_8;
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

        assertThat(command("run").expect(1).err())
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
        command("verify").expect(0);
    }

    @Test
    void aHashedFieldThatIsGoneCanLeaveTheFileWithoutARefresh() {
        put("A 03-09 1");
        incremental("hash-columns: Memo", SECRET);
        run();
        journal.dropColumn("Memo");

        assertThat(command("run").expect(1).err()).contains("If it is gone, remove the name");
        incremental();

        assertThat(summary(run(), "update", "mark_before")).isEqualTo("increment 2026-03-09");
    }

    @Test
    void anExcludedNameThatTheXsdLacksIsRefusedUnlessTheFileVouchesForIt() {
        journal.addColumn(Column.text("SSN").notInSchema());
        put("A 03-09 1");
        journal.update("A", "SSN", "CANARY");
        snapshot("exclude_columns: [SSN]");

        assertThat(command("run").expect(1).err())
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

        assertThat(command("run").expect(1).err()).contains("column.<new alias>.name");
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

        assertThat(command("run").expect(1).err()).contains("set column.Lines.Worked.name: Hours");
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
        assertThat(command("run").expect(2).err()).contains("9 after 10", "column.Version.type");

        editFile("options:", "options: {column.Version.type: INT}");
        Cli.Result loaded = run();

        assertThat(query("SELECT * EXCLUDE (_loaded_at) FROM fin.versions"))
                .containsExactly("A 10");
        assertThat(summary(loaded, "inserted")).isEqualTo("1");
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
        command("verify").expect(3);
        run();
        assertThat(query("SELECT count(\"Memo\") FROM fin.journal")).containsExactly("0");
        command("verify").expect(0);
    }

    @Test
    void verifyNamesTheColumnsThatItSkipped() {
        put("A 03-02 1");
        snapshot("primary_keys: Line_ID");
        run();
        journal.dropColumn("Memo");
        assertThat(command("verify").expect(0).err())
                .contains("Not compared: Memo")
                .doesNotContain("equals");
    }

    @Test
    void idsThatAreDroppedAreNamed() {
        journal.enable(Quirk.NO_SCHEMA).addColumn(Column.instance("Company"));
        put("A 03-02 1");
        journal.update("A", "Company", "Acme");
        pipeline(report(journal.url().replace("json", "xml"), "journal"));
        assertThat(command("check").expect(0).out()).contains("without its ids");
        assertThat(run().err()).contains("without its ids", "To keep them");
        assertThat(run().err()).doesNotContain("without its ids");
    }

    @Test
    void describeEscapesNamesAndTheyStillWork() {
        tenant.addSavedReport(
                "Odd",
                Format.JSON,
                "{\"Report_Entry\":[{\"a\\u001b[2J\\u009b_ID\":\"1\"},{\"a\\u001b[2J\\u009b_ID\":\"2\"}]}"
                        .getBytes(UTF_8));
        String url = journal.url().replace("Journal", "Odd");
        String table = cli.ok("describe", url).out();
        String file = cli.ok("describe", url, "--pipeline").out();
        assertThat(table + file).doesNotContainPattern("[\\p{Cc}&&[^\\n]]");

        assertThat(cli.ok("sql", "--format", "csv", "-e", table + "SELECT * FROM Odd").lines())
                .containsExactlyInAnyOrder("a\033[2J\u009b_ID", "1", "2");
        cli.write("p.yml", file);
        assertThat(summary(run(), "inserted")).isEqualTo("2");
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

        assertThat(command("run").expect(2).err()).contains("Did you mean 'Line_ID'");
    }

    private static String[] with(String[] lines, String line) {
        return Stream.concat(Stream.of(lines), Stream.of(line)).toArray(String[]::new);
    }
}
