package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.pipeline.testing.OnEachLake;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.OtherEngine;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

@OnEachLake
class SqlOnLakesITCase extends CommandTestBase {

    @Test
    void tablesAreListedCountedAndJoined() throws IOException {
        assertThat(sql("SHOW TABLES")).containsExactly("table name");
        assertThat(folder.resolve("lake")).doesNotExist();
        loadJournal();
        put("B 03-06 5");
        run();

        assertThat(sql("SHOW DATABASES")).contains("fin");
        assertThat(sql("SHOW TABLES FROM fin")).contains("journal", "_workday_runs");
        assertThat(sql("SELECT COUNT(*) AS total FROM fin.journal")).containsExactly("total", "3");
        assertThat(sql("USE FIN; SELECT Line_ID FROM Journal LIMIT 2")).hasSize(3);
        assertThat(
                        sql(
                                """
                SELECT a.Line_ID, b.Line_ID AS later, CAST(a.Amount + b.Amount AS INT) AS total
                FROM fin.journal a JOIN fin.journal b ON a.Posted < b.Posted
                WHERE b.Amount > 4 ORDER BY 1"""))
                .containsExactly("Line_ID,later,total", "A,B,6", "C,B,8");
        assertThat(cli.run("sql", "-e", "SELECT * FROM fin.journl").expect(2).err())
                .contains("journl", "not found");

        String file = Files.readString(folder.resolve("p.yml"));
        String entry = "warehouses:\n  main: {type: %s, url: lake}\n".formatted(format());
        write("named.yml", entry + file.replaceFirst("( +)schema: fin", "$0\n$1catalog: main"));
        cli.set("FLINK_WORKDAY_WAREHOUSE", "other.duckdb");
        assertThat(sql("SELECT COUNT(*) FROM fin.journal", "--file", "named.yml")).endsWith("3");
    }

    @Test
    void everyTypeReadsAsFromAWarehouse() {
        Report types =
                tenant.addReport(
                        Report.named("Types")
                                .columns(
                                        Column.text("ID"),
                                        Column.decimal("Amount"),
                                        Column.bool("Open"),
                                        Column.dateTime("Changed"),
                                        Column.instance("Cost-Center"),
                                        Column.group(
                                                "Lines_group",
                                                Column.text("Memo"),
                                                Column.date("Due")))
                                .build());
        ReportRow line = ReportRow.of("Memo", "it's", "Due", LocalDate.of(9999, 12, 31));
        types.add(
                ReportRow.of("ID", "Zoë😀", "Open", true, "Cost-Center", "R&D")
                        .with("Amount", new BigDecimal("-99999999999999999999.000000000000000001"))
                        .with("Changed", Instant.parse("2024-07-01T06:59:59.123Z"))
                        .with("Lines_group", List.of(line, ReportRow.of("Memo", "b"))),
                ReportRow.of("ID", "empty"));
        pipeline(report(types.url(), "types", "primary_keys: ID"));
        run();
        run("--warehouse", "w.duckdb");

        String script =
                """
                SELECT ID, Amount, `Open`, Changed, `Cost-Center`, Lines_group FROM fin.types ORDER BY ID;
                SELECT Memo, Due FROM fin.types, UNNEST(Lines_group) ORDER BY Memo""";
        assertThat(sql(script))
                .contains("it's,9999-12-31")
                .isEqualTo(sql(script, "--warehouse", "w.duckdb"));
        assertThat(sql("DESCRIBE fin.types"))
                .anyMatch(
                        row -> row.startsWith("Lines_group,\"ARRAY<ROW<`Memo` STRING, `Due` DATE"));
    }

    @Tag("thorough")
    @Test
    void rowsThatAnotherEngineDeletedAreGone() {
        loadJournal();
        OtherEngine.inFolder(format(), folder.resolve("lake")).run("delete", "\"Line_ID\" = 'B'");
        assertThat(sql("SELECT Line_ID FROM fin.journal ORDER BY 1"))
                .containsExactly("Line_ID", "A", "C");
    }

    @Test
    void writesAndLoadsAreRefusedAndTemporaryObjectsWork() {
        loadJournal();
        for (String statement :
                List.of(
                        "INSERT INTO fin.journal SELECT * FROM fin.journal",
                        "DELETE FROM fin.journal",
                        "UPDATE fin.journal SET Memo = 'x'",
                        "TRUNCATE TABLE fin.journal",
                        "DROP TABLE fin.journal",
                        "ALTER TABLE fin.journal ADD extra INT",
                        "ALTER TABLE fin.journal RENAME TO fin.other",
                        "CREATE DATABASE mart",
                        "CREATE VIEW v AS SELECT 1 AS n",
                        "CREATE TABLE copied AS SELECT * FROM fin.journal",
                        "CREATE TABLE s WITH ('load.kind' = 'stage', 'load.from' = 'fin.journal')",
                        "CALL sys.run_all()")) {
            Cli.Result refused = cli.run("sql", "-e", statement);
            assertThat(refused.err()).as(statement).contains("sql only reads a lake");
            refused.expect(2);
        }
        assertThat(
                        sql(
                                """
                CREATE TEMPORARY VIEW large_ones AS SELECT Line_ID FROM fin.journal WHERE Amount > 1;
                CREATE TEMPORARY TABLE nowhere (id STRING) WITH ('connector' = 'blackhole');
                INSERT INTO nowhere SELECT * FROM large_ones;
                SELECT COUNT(*) AS total FROM large_ones"""))
                .containsExactly("total", "2");
        assertThat(rows()).hasSize(3);
    }

    private void loadJournal() {
        incremental();
        put("A 03-02 1", "B 03-04 2", "C 03-05 3");
        run();
    }

    private String format() {
        return destination.name().toLowerCase(Locale.ROOT);
    }

    private List<String> sql(String script, String... options) {
        List<String> arguments = new ArrayList<>(List.of("sql", "--format", "csv", "-e", script));
        arguments.addAll(List.of(options));
        return cli.ok(arguments.toArray(String[]::new)).lines();
    }
}
