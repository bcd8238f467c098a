package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.CommandTestBase;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** Arguments that are refused, or that only the command line reads. */
class RunArgumentsTest extends CommandTestBase {

    @Test
    void oneOptionMaySetSeveralVariables() {
        pipeline(report(journal.url(), "${var.a}_${var.b}"));

        assertThat(run("--dry-run", "--var", "a=x,y,b=z").out()).contains("fin.x,y_z");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            --table fin.jornal                | Did you mean 'fin.journal'?
            --to 2026-03-01                   | --to needs --from
            --from 03/01/2026                 | YYYY-MM-DD
            --from 2026-03-02 --to 2026-03-01 | is after
            --every 15                        | with its unit
            --every 15m --allow-deletes       | don't go with --every
            --every 15m --today 2026-03-01    | don't go with --every
            --full-refresh --sweep            | goes with neither
            --cluster localhost:1             | A cluster can't write to
            """)
    void wrongArgumentsAskNothing(String arguments, String message) {
        incremental();

        assertThat(command("run", arguments.split(" ")).expect(2).err()).contains(message);
        assertThat(tenant.requests()).isEmpty();
    }

    @Test
    void aWrongFlinkSettingIsNamed() {
        incremental();

        assertThat(command("run", "-D", "parallelism.default=x").expect(2).err())
                .contains("'x' for key 'parallelism.default'");
    }

    @Test
    void aUrlHasNoTargets() {
        assertThat(cli.run("run", journal.url(), "--target", "prod").expect(2).err())
                .contains("for a pipeline file, not for a URL");
    }

    @Test
    void aVariableWithoutAValueIsAWrongArgument() {
        incremental();
        assertThat(command("run", "--var", "a,b=1").expect(2).err()).contains("a has no value");
    }

    @Test
    void aWarehouseNamedLikeAnotherFormatIsRefusedUnlessItIsOne() throws IOException {
        snapshot();
        for (String name : List.of("workers.parquet", "workers.CSV.gz", "${vault:dw}")) {
            command("run", "--warehouse", name).expect(2);
            assertThat(tenant.requests()).isEmpty();
            assertThat(folder.resolve(name)).doesNotExist();
        }
        run();
        Files.move(folder.resolve("warehouse.duckdb"), folder.resolve("old.sqlite"));
        run("--warehouse", "old.sqlite");
    }

    @Test
    void aWarehouseOfAnotherKindIsRefusedAtItsLine() throws IOException {
        snapshot();
        write(
                "p.yml",
                "warehouses:\n  main: jdbc:mysql://db/x\n"
                        + Files.readString(folder.resolve("p.yml"))
                                .replace("schema: fin", "schema: fin\n      catalog: main"));
        assertThat(command("run").expect(2).err())
                .contains("line 2: A warehouse is a DuckDB file or");
    }
}
