package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** A running table against its report's XSD. */
class SchemaCheckTest {
    private static final List<String> KEY = List.of("ID");

    @RegisterExtension
    final Journal journal = new Journal().set("cursor.initial-offset", "2026-03-09");

    @RegisterExtension final SteppedSource source = new SteppedSource();

    SchemaCheckTest() {
        journal.report.add(row("A", "03-09", 1).with("Memo", "x"), row("B", "03-10", 2));
    }

    @Test
    void aMisspeltPromptStopsBeforeTheReportRuns() {
        journal.set("prompt.Compny", "Acme");

        assertThat(errorOf(() -> source.start(journal)))
                .hasMessageContainingAll("no prompt 'Compny'", "Did you mean 'Company'?");
        assertThat(journal.runs()).isEmpty();
    }

    @Test
    void aDateIsNotSentToAPromptThatTakesATime() {
        journal.set("cursor.column", null)
                .report
                .putPrompt(Prompt.momentFrom("From", "Changed"))
                .putPrompt(Prompt.momentTo("To", "Changed"));

        assertThat(errorOf(() -> source.start(journal)))
                .hasMessageContaining("Set 'cursor.prompt-type' to 'date-time'");
        assertThat(journal.runs()).isEmpty();
    }

    @Test
    void anUpdateWithNothingNewIsOneRequest() throws Exception {
        source.start(journal);
        journal.tenant.clearRequests();

        source.poll();

        assertThat(journal.tenant.requests()).hasSize(1);
    }

    @Test
    void aPromptThatLeavesTheReportIsFoundWhenTheSchemaExpires() throws Exception {
        ReportTable table =
                new ReportTable(
                        journal.set("prompt.Company", "Acme").options,
                        Tables.columns(Journal.COLUMNS),
                        KEY);
        try (Connection connection = table.protocol.connect(table.endpoint)) {
            SchemaCheck check = new SchemaCheck(table, connection);
            check.beforeRequest(0);
            journal.report.removePrompt("Company");

            assertThat(errorOf(() -> check.beforeRequest(SchemaCheck.SCHEMA_LIFE.toMillis())))
                    .hasMessageContaining("no prompt 'Company'");
        }
    }

    @ParameterizedTest
    @CsvSource({"JSON, true", "XML, true", "CSV, true", "JSON, false", "CSV, false"})
    void aMisspeltColumnStopsBeforeARowIsEmitted(Format format, boolean hasXsd) {
        journal.set("url", journal.report.url(format));
        if (!hasXsd) {
            journal.report.enable(Quirk.NO_SCHEMA);
        }

        assertThat(errorOf(() -> start("Memmo STRING")))
                .hasMessageContainingAll(
                        "the column Memmo", "Did you mean 'Memo'?", "'xsd.unlisted'");
        assertThat(source.takeRows()).isEmpty();
    }

    @Test
    void withoutAnXsdAFirstLoadAsksAboutAColumnThatAnyUndeclaredFieldMayBe() {
        journal.report.enable(Quirk.NO_SCHEMA);

        assertThat(errorOf(() -> start("Description STRING")))
                .hasMessageContainingAll("No row has the column Description", "'xsd.unlisted'");
        assertThat(source.takeRows()).isEmpty();
    }

    @Test
    void withoutAnXsdARestoredJobTakesAColumnThatItsFewRowsLack() throws Exception {
        journal.report.enable(Quirk.NO_SCHEMA);
        journal.report.update("B", "Company", "Undeclared");
        start("Memo STRING");

        source.restore();

        assertThat(source.takeRows()).containsExactly("A", "B", "B");
    }

    @Test
    void aMisspeltFieldOfAGroupStopsThoughNoRowHasTheGroup() {
        journal.report.addColumn(Column.group("Lines", Column.text("Account")));

        assertThat(errorOf(() -> start("Lines ARRAY<ROW<Acount STRING>>")))
                .hasMessageContainingAll("Lines.Acount", "Did you mean 'Account'?");
    }

    @Test
    void aColumnIsReadIfTheXsdTheRowsOrTheUserVouchForIt() throws Exception {
        journal.report
                .addColumn(Column.text("Shown").notInSchema())
                .addColumn(Column.text("Empty").notInSchema())
                .addColumn(Column.instance("Owner"))
                .updateWhere(
                        row -> row.get("ID").equals("A"),
                        row -> row.with("Shown", "y").with("Owner", "Ann"));
        journal.set("xsd.unlisted", "Empty");

        start(
                "company STRING, Shown STRING, `Empty` STRING, Owner ROW<`descriptor` STRING, ids MAP<STRING, STRING>>");
        source.poll();

        assertThat(source.takeRows()).containsExactly("A", "B", "B");
    }

    @Test
    void aFieldThatIsRenamedWhileTheJobRunsStopsIt() throws Exception {
        journal.report.update("B", "Memo", "y");
        start("Memo STRING");
        source.takeRows();

        journal.report.renameColumn("Memo", "Remark");

        assertThat(errorOf(source::poll)).hasMessageContaining("the column Memo");
        assertThat(source.takeRows()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Remark, true", "Remark, false", "MEMO, true"})
    void aHashedNameThatTheReportLacksLetsNothingThroughInClear(String newName, boolean hasXsd) {
        journal.set("hash-columns", "Memo", "hash-secret", "pepper")
                .report
                .renameColumn("Memo", newName);
        if (!hasXsd) {
            journal.report.enable(Quirk.NO_SCHEMA);
        }
        String columns = "Memo STRING, " + newName + " STRING, " + Journal.KEYED;

        assertThat(errorOf(() -> journal.select(columns, "SELECT " + newName + " FROM journal")))
                .hasMessageContainingAll("the column Memo", "'hash-columns'", "in clear");
    }

    private void start(String moreColumns) throws Exception {
        source.start(journal, Journal.COLUMNS + ", " + moreColumns, KEY);
    }
}
