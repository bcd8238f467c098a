package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.charset.StandardCharsets;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("thorough")
class EraseCommandITCase extends CommandTestBase {
    private static final String PERSON = "zzID4711";
    private static final String LOADS =
            """
            CREATE VIEW fin.renamed AS SELECT Line_ID, Memo AS person, _loaded_at AS seen FROM fin.journal;
            CREATE TABLE fin.satellite WITH ('load.kind' = 'fact', 'load.from' = 'fin.renamed', 'load.cursor' = 'seen', 'load.key' = 'Line_ID', 'load.write' = 'history');
            CREATE TABLE fin.further WITH ('load.kind' = 'fact', 'load.from' = 'fin.satellite', 'load.cursor' = '_loaded_at', 'load.key' = 'Line_ID');
            CREATE VIEW fin.counted AS SELECT Posted, COUNT(*) AS entries FROM fin.journal GROUP BY Posted;
            CREATE TABLE fin.daily WITH ('load.kind' = 'fact', 'load.from' = 'fin.counted', 'load.key' = 'Posted');
            CALL sys.run_all();
            """;

    @Test
    void aPersonLeavesTheLoadsDownstreamAndNoOutputNamesThem() throws Exception {
        put("A 03-02 1", "B 03-03 2");
        journal.update("A", "Memo", "Ann").update("B", "Memo", PERSON);
        snapshot("primary_keys: Line_ID");
        editFile("wd: {", "wd: {hash-secret: pepper, ");
        run();
        cli.ok("sql", "--file", "p.yml", "-e", LOADS);
        String people =
                "${file:"
                        + cli.write("people.txt", "\uFEFFnobody\r\n\r\n " + PERSON + "\r\n")
                        + "}";

        Cli.Result dry =
                command("erase", "--column", "memo", "--value", people, "--dry-run").expect(1);
        assertThat(dry.lines()).contains("fin.journal,Memo,1,0");
        assertThat(dry.err())
                .contains(
                        "The person may still be in",
                        "fin.satellite",
                        "fin.further",
                        "fin.daily",
                        "Backups");
        assertThat(folder.resolve("warehouse.duckdb"))
                .content(StandardCharsets.ISO_8859_1)
                .contains(PERSON);

        Cli.Result done =
                command(
                                "erase",
                                "--column",
                                "memo",
                                "--column",
                                "person",
                                "--value",
                                people,
                                "--pass-over",
                                "fin.daily",
                                "--verbose")
                        .expect(0);
        assertThat(done.lines())
                .contains(
                        "fin.journal,Memo,1,0",
                        "fin.satellite,person,1,0",
                        "fin.further,person,1,0");
        run();
        cli.ok("sql", "--file", "p.yml", "-e", "CALL sys.run_all()");
        assertThat(query("SELECT person FROM fin.further")).containsExactly("Ann");
        assertThat(query("SELECT Posted, entries FROM fin.daily")).containsExactly("03-02 1");
        assertThat(folder.resolve("warehouse.duckdb"))
                .content(StandardCharsets.ISO_8859_1)
                .doesNotContain(PERSON);

        Cli.Result mistyped =
                command("erase", "--column", "memo", "--value", "1", PERSON).expect(2);
        assertThat(dry.toString() + done + mistyped).doesNotContain(PERSON);
    }
}
