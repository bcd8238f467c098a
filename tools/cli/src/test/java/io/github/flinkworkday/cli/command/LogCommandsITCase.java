package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class LogCommandsITCase {
    @TempDir Path folder;

    @Test
    void readAndSteerTheLogOfALoadDefinedInSql() {
        Cli cli = new Cli(folder);
        cli.ok(
                "sql",
                "-e",
                """
                CREATE TABLE web (id INT); CREATE TABLE shop (id INT);
                INSERT INTO web VALUES (1), (2); INSERT INTO shop VALUES (7);
                CREATE TABLE `Sales 1` (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.cursor' = 'id',
                  'dataflow.sales.web.from' = 'web', 'dataflow.sales.shop.from' = 'shop');
                CALL sys.run_all()""");
        cli.set("FLINK_WORKDAY_WAREHOUSE", "warehouse.duckdb");

        assertThat(csv(cli, "log"))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("main.Sales 1,sales.shop,7,"),
                        line -> assertThat(line).startsWith("main.Sales 1,sales.web,2,"));
        assertThat(csv(cli, "rewind", "main.Sales 1", "1", "--dataflow", "sales.web"))
                .containsExactly("main.Sales 1,sales.web,2,1");
        assertThat(cli.ok("sql", "--format", "json", "-e", "CALL sys.run_load('`Sales 1`')").out())
                .contains("\"rows_read\":1,");
        assertThat(csv(cli, "reset", "Sales 1"))
                .containsExactly("main.Sales 1,sales.shop,7,", "main.Sales 1,sales.web,2,");
        assertThat(csv(cli, "log", "Sales 1", "--dataflow", "sales.web", "--limit", "3"))
                .satisfiesExactly(
                        line -> assertThat(line).contains(",sales,web,1,rewind,"),
                        line -> assertThat(line).contains(",sales,web,2,"),
                        line -> assertThat(line).contains(",,,,reset,"));

        assertThat(cli.run("rewind", "Sales 1", "yesterday").expect(2).err())
                .contains("Cannot set the mark", "yesterday");
        assertThat(cli.run("log", "Sales 1", "--dataflow", "sails").expect(2).err())
                .contains("no dataflow 'sails'", "sales.web");
        assertThat(cli.run("reset", "web").expect(2).err())
                .contains("has no increment log", "main.Sales 1");
    }

    @Test
    void noWarehouseIsMadeJustToBeLookedAt() {
        assertThat(new Cli(folder).run("log").expect(2).err())
                .contains("There is no warehouse at", "--warehouse");
        assertThat(folder).isEmptyDirectory();
    }

    private static List<String> csv(Cli cli, String... arguments) {
        return cli
                .ok(
                        Stream.concat(Stream.of(arguments), Stream.of("--format", "csv"))
                                .toArray(String[]::new))
                .lines()
                .stream()
                .skip(1)
                .toList();
    }
}
