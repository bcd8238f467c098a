package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.testing.OnEachDestination;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Files;
import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;

@OnEachDestination
@Tag("thorough")
class EraseITCase extends ErasingTestBase {
    private static final String[] PLANTED = {ID, NAME, FORMER_NAME, BAD_AMOUNT};
    private static final String ALL = "deletes.sweep-range: all";

    @Test
    void aPersonLeavesEveryFileAndNoReadBringsThemBack() throws Exception {
        String tracking = destination.isLake() ? "" : "track-changes: true";
        incremental(ALL, tracking, "on-bad-row: set-aside", "bad-rows.max: 2");
        editFile("wd: {", "wd: {" + SECRET + ", ");
        String file = Files.readString(folder.resolve("p.yml"));
        write(
                "p.yml",
                file
                        + (report(
                                                journal.url(),
                                                "history",
                                                "primary_keys: Line_ID",
                                                "scd_type: SCD_TYPE_2",
                                                "on-bad-row: set-aside")
                                        + report(
                                                journal.url(),
                                                "soft",
                                                "primary_keys: Line_ID",
                                                "deletes.mode: soft",
                                                "hash-columns: Employee_ID",
                                                "on-bad-row: set-aside"))
                                .indent(10));
        put("A", "03-02", "1", "Ann");
        put("B", "03-03", ID, FORMER_NAME);
        put("C", "03-04", ID, FORMER_NAME);
        put("D", "03-05", "2", "Bo");
        put("E", "03-05", ID, NAME);
        put("F", "03-06", "3", "Cy");
        journal.update("E", "Amount", Raw.text(BAD_AMOUNT)).update("F", "Amount", Raw.text("n/a"));
        run();
        journal.update("B", "Memo", NAME).delete("C");
        run(SWEEP);

        assertThat(linesOf(erasure("employee_id", ID).count(tables())))
                .contains("fin.journal_removed 1 0", "fin.history 3 0", "fin.soft 2 0");
        assertThat(onDisk(PLANTED)).containsOnlyKeys(PLANTED);
        assertThat(erase("employee_id", ID))
                .contains(
                        "fin.journal 1 " + (destination.isLake() ? 0 : 2),
                        "fin.history 3 0",
                        "fin.soft 2 0");
        assertThat(onDisk(PLANTED)).isEmpty();
        assertThat(onDisk("Ann")).isNotEmpty();

        clock.set(day("03-11"));
        put("G", "03-11", ID, NAME);
        put("H", "03-11", "1", "Ann");
        String messages = run().messages() + run(SWEEP).messages() + run(FULL_REFRESH).messages();
        assertThat(rows()).containsExactly("A 03-02 1", "D 03-05 1", "H 03-11 1");
        assertThat(query("SELECT row_key FROM fin._workday_rejects"))
                .hasSize(3)
                .containsOnly("Line_ID='F'");
        journal.update("F", "Amount", 1);
        run();
        assertThat(verify().expect(ExitStatus.DONE).lines()).isEmpty();
        assertThat(messages).doesNotContain(PLANTED);
        assertThat(onDisk(PLANTED)).isEmpty();
    }

    @Test
    void aTableThatIsMadeLaterPassesThePersonOverToo() {
        put("A", "03-02", ID, NAME);
        put("B", "03-03", "1", "Ann");
        snapshot();
        editFile("wd: {", "wd: {" + SECRET + ", ");
        run();
        erase("Employee_ID", ID);

        pipeline(report(journal.url(), "later", "columns.naming: snake_case"));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("People were erased", "hash-secret");
        editFile("wd: {", "wd: {" + SECRET + ", ");
        run();
        run();

        assertThat(query("SELECT memo FROM fin.later")).containsExactly("Ann");
    }

    @Test
    void anErasureThatStoppedBeforeTheWipeIsMendedByAnother() throws Exception {
        snapshot("primary_keys: Line_ID");
        editFile("wd: {", "wd: {" + SECRET + ", ");
        put("A", "03-02", "1", "Ann");
        put("B", "03-03", ID, NAME);
        run();
        PipelineTable table = tables().get(0);
        table.destination()
                .eraser(clock)
                .erase(
                        table.tableName(),
                        new Person(List.of("Employee_ID"), List.of(ID)),
                        same -> same);
        assertThat(rows()).containsExactly("A 03-02 1");
        assertThat(onDisk(NAME)).isNotEmpty();

        assertThat(erase("Employee_ID", ID)).containsExactly("fin.journal 0 0");
        run();
        assertThat(onDisk(ID, NAME)).isEmpty();
    }

    @Test
    void removedRowsAreHashedAndExcludedWithTheirTable() throws Exception {
        snapshot("primary_keys: Line_ID");
        put("A", "03-02", "1", "Ann");
        put("B", "03-03", ID, NAME);
        run();
        journal.delete("B");
        run();
        assertThat(onDisk(ID, NAME)).hasSize(2);

        snapshot(
                "primary_keys: Line_ID",
                SECRET,
                "hash-columns: Employee_ID",
                "exclude_columns: [Memo]");
        run(ALLOW_DELETES);

        assertThat(onDisk(ID, NAME)).isEmpty();
        assertThat(query("SELECT \"Employee_ID\" FROM fin.journal_removed"))
                .containsExactly(new KeyedHash("pepper").of(ID));
    }

    @Test
    void newlyHiddenValuesStopTheRunAndThenLeaveTheDisk() throws Exception {
        journal.addColumn(
                Column.group("Kin", Column.text("Role"), Column.text("Who"), Column.text("Born")));
        incremental("scd_type: SCD_TYPE_2", destination.isLake() ? "" : "track-changes: true");
        put("zzLine", "03-02", ID, FORMER_NAME);
        put("B", "03-10", "1", "Ann");
        journal.update("B", "Kin", ReportRow.of("Role", "son", "Who", "zzChild", "Born", "zzMay"));
        run();
        put("zzLine", "03-10", ID, NAME);
        run();
        journal.purge("Employee_ID", ID);
        incremental(
                "scd_type: SCD_TYPE_2",
                destination.isLake() ? "" : "track-changes: true",
                SECRET,
                "hash-columns: Employee_ID;Line_ID;Amount;Kin.Who",
                "exclude_columns: [Memo, Kin.Born]",
                "deletes.purged: keep");
        String[] planted = {ID, NAME, FORMER_NAME, "zzLine", "zzChild", "zzMay"};

        assertThat(tryRun().expect(ExitStatus.NEEDS_A_PERSON).messages())
                .contains("--allow-deletes", "drops Memo, Kin.Born");
        assertThat(onDisk(planted)).containsOnlyKeys(planted);
        run(ALLOW_DELETES);
        assertThat(onDisk(planted)).isEmpty();

        KeyedHash secret = new KeyedHash("pepper");
        assertThat(columns()).doesNotContain("Memo");
        assertThat(
                        query(
                                "SELECT \"Employee_ID\", \"Amount\" FROM fin.journal WHERE \"Line_ID\" = '"
                                        + secret.of("zzLine")
                                        + "'"))
                .hasSize(2)
                .containsOnly(secret.of(ID) + " " + secret.of("1"));
        assertThat(
                        query(
                                "SELECT \"Line_ID\", CAST(\"Kin\" AS text) FROM fin.journal WHERE \"Kin\" IS NOT NULL AND \"__END_AT\" IS NULL"))
                .singleElement()
                .asString()
                .contains(secret.of("B"), "son", secret.of("zzChild"));
        run();
    }
}
