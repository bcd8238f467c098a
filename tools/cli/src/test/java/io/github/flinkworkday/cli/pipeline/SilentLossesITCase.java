package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Ordinary steps after which a table could differ from its report with no word. */
class SilentLossesITCase extends PipelineTestBase {
    private static final String AGING = "rows that fall out of its range are deleted";

    @Test
    void aRollingSnapshotIsWarnedOfUntilTheFileSaysWhichItIs() {
        put("A 03-09 1");
        String rolling =
                "workday_report_parameters:\n  parameters:\n    From: '{ date_sub(current_date(), 7) }%s'\n    "
                        + UP_TO_TODAY;
        snapshot("primary_keys: Line_ID", rolling.formatted(""));
        assertThat(run().err()).contains("From moves with today", AGING, "incremental: true");
        assertThat(command("check").expect(0).out()).contains("prompts,warning", AGING);
        snapshot("primary_keys: Line_ID", rolling.formatted("T00:00:00"));
        assertThat(run("--dry-run").err()).contains(AGING);

        snapshot("primary_keys: Line_ID", rolling.formatted("") + "\n  incremental: false");
        assertThat(run().err()).doesNotContain(AGING);
        snapshot(
                "primary_keys: Line_ID",
                "workday_report_parameters:\n  parameters:\n    From: 2026-01-01\n    "
                        + UP_TO_TODAY);
        assertThat(run().err()).doesNotContain(AGING);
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
    void aFailedReportShowsItsRequests() {
        snapshot("http.max-retries: 2");
        tenant.faults().when(request -> !request.isSchema(), Fault.status(503));
        assertThat(summary(command("run").expect(75), "result", "requests")).isEqualTo("failed 3");
    }
}
