package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.Fact;
import io.github.flinkworkday.pipeline.testing.Result;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class ErasureRulesITCase extends ErasingTestBase {
    private void load(String... lines) {
        put("A", "03-02", "1", "Ann");
        put("B", "03-03", ID, NAME);
        file(lines);
        run();
    }

    private void file(String... lines) {
        snapshot(
                Stream.concat(Stream.of("primary_keys: Line_ID"), Stream.of(lines))
                        .toArray(String[]::new));
        editFile("wd: {", "wd: {" + SECRET + ", ");
    }

    private String refusalOf(String column, String value) {
        Result result = attempt(() -> erase(column, value));
        assertThat(result.status()).isNotEqualTo(ExitStatus.DONE);
        assertThat(result.messages()).doesNotContain(ID);
        return result.messages();
    }

    @Test
    void whatCannotWorkIsRefusedBeforeAnyRowGoes() {
        load("hash-columns: Memo");
        assertThat(refusalOf("Employe_ID", ID)).contains("No loaded table", "Employee_ID");
        assertThat(refusalOf(ID, "Employee_ID")).contains("No loaded table");
        assertThat(refusalOf("Posted", ID)).contains("as text or as an exact number");
        assertThat(refusalOf("Employee_ID", " ")).contains("is empty");
        editFile("pepper", "salt");
        assertThat(refusalOf("Memo", NAME)).contains("of another hash-secret");
        snapshot("primary_keys: Line_ID");
        assertThat(refusalOf("Employee_ID", ID)).contains("erase needs hash-secret");
        assertThat(rows()).hasSize(2);
    }

    @Test
    void noEditOfTheFileOrTheReportBringsAPersonBack() {
        load();
        erase("Employee_ID", ID);

        editFile("pepper", "salt");
        assertThat(tryRun().expect(ExitStatus.NEEDS_A_PERSON).messages())
                .contains("Put that hash-secret back");
        file("exclude_columns: [Employee_ID]");
        assertThat(tryRun(ALLOW_DELETES).expect(ExitStatus.NEEDS_A_PERSON).messages())
                .contains("no longer read");
        file(
                "columns.naming: snake_case",
                "column.Employee_ID.name: worker",
                "hash-columns: Employee_ID");
        run(ALLOW_DELETES);
        journal.renameColumn("Employee_ID", "Worker_ID");
        file(
                "columns.naming: snake_case",
                "column.Worker_ID.name: worker",
                "hash-columns: Worker_ID");
        run();
        run();
        assertThat(query("SELECT line_id, worker FROM fin.journal"))
                .containsExactly("A " + new KeyedHash("pepper").of("1"));
    }

    @Test
    void aNumberIsFoundHoweverItIsWrittenAndTextIsOnlyText() {
        put("C", "03-04", "O'Neil\" --", "Cy");
        put("D", "03-04", "2", "Di");
        journal.update("D", "Amount", "21000");
        load();
        assertThat(erase("Amount", "021000.0", "no number")).containsExactly("fin.journal 1 0");
        assertThat(erase("Employee_ID", "O'Neil\" --", "%", "01"))
                .containsExactly("fin.journal 1 0");
        run();
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-03 1");
    }

    @Test
    void aDuckDbFileKeepsAllElseAndLosesWhatDeadRunsLeft() throws Exception {
        load();
        Path file = folder.resolve("warehouse.duckdb");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        query(
                "CREATE SEQUENCE s; CREATE TABLE mine (id int PRIMARY KEY DEFAULT nextval('s'), n text); INSERT INTO mine (n) VALUES ('a'), ('b');"
                        + " CREATE INDEX i ON mine (n); COMMENT ON COLUMN mine.n IS 'said'; CREATE MACRO twice(x) AS 2 * x; CREATE VIEW v AS FROM fin.journal;"
                        + " CREATE TABLE fin._incremental_scratch_1 AS FROM fin.journal");
        Path spill =
                folder.resolve("duckdb-spill-1")
                        .resolve(
                                UUID.nameUUIDFromBytes(file.toRealPath().toString().getBytes(UTF_8))
                                        .toString());
        Files.writeString(Files.createDirectories(spill).resolve("block"), NAME);

        erase("Employee_ID", ID);

        assertThat(onDisk(ID, NAME)).isEmpty();
        query("INSERT INTO mine (n) VALUES ('c')");
        assertThat(query("SELECT twice(id) FROM mine, v ORDER BY 1"))
                .containsExactly("2", "4", "6");
        assertThat(
                        query(
                                "SELECT c.comment, index_name FROM duckdb_columns() c, duckdb_indexes() WHERE column_name = 'n'"))
                .containsExactly("said i");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void aTableThatWasDroppedStillKnowsWhomItErased() {
        put("A", "03-02", ID, NAME);
        put("B", "03-03", "1", "Ann");
        incremental();
        editFile("wd: {", "wd: {" + SECRET + ", ");
        run();
        erase("Employee_ID", ID);
        query("DROP TABLE fin.journal");
        run();
        run(SWEEP);
        assertThat(rows()).containsExactly("B 03-03 1");
    }

    @Test
    void aWipeThatFailsStopsEveryRunUntilOneHasMendedIt() throws Exception {
        load();
        file("hash-columns: Memo");
        tryRun(ALLOW_DELETES, DRY_RUN).expect(ExitStatus.NEEDS_A_PERSON);
        try (Connection other =
                DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("warehouse.duckdb"))) {
            assertThat(other.isValid(1)).isTrue();
            assertThat(tryRun(ALLOW_DELETES).expect(ExitStatus.NEEDS_A_PERSON).messages())
                    .contains("Something else in this process");
        }
        assertThat(tryRun().expect(ExitStatus.NEEDS_A_PERSON).messages())
                .contains("still on the disk");
        assertThat(run(ALLOW_DELETES).summary(Fact.UPDATED)).isEqualTo("0");
        assertThat(onDisk(NAME, "Ann")).isEmpty();
    }

    @Test
    @Tag("thorough")
    void aPurgedNameLeavesDeltasLogWithTheFilesThatItBounded() throws Exception {
        destination = DestinationKind.DELTA;
        load();
        journal.purge("Employee_ID", ID);
        run();
        assertThat(onDisk(NAME).get(NAME)).anyMatch(file -> file.contains("journal/_delta_log"));

        PipelineTable table = tables().get(0);
        table.destination().maintain(table.tableName(), Duration.ZERO);

        assertThat(onDisk(NAME).getOrDefault(NAME, List.of()))
                .noneMatch(file -> file.contains("/journal/"));
        assertThat(rows()).containsExactly("A 03-02 1");
    }
}
