package io.github.flinkworkday.cli;

import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.JournalFixture;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.BeforeEach;

import java.util.List;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** Runs commands on the journal that the pipeline's own tests use. */
public abstract class CommandTestBase extends JournalFixture {
    protected Cli cli;

    @BeforeEach
    void createCommandLine() {
        cli = new Cli(folder).clock(clock);
        environment.forEach(cli::set);
        if (destination != DestinationKind.DUCKDB) {
            cli.set("FLINK_WORKDAY_WAREHOUSE", location());
        }
        if (destination == DestinationKind.POSTGRES) {
            cli.set("WAREHOUSE_USERNAME", TestPostgres.USERNAME)
                    .set("WAREHOUSE_PASSWORD", "set by Surefire");
        }
    }

    /** Runs a command on the file, with a fresh request log and results as CSV. */
    protected Cli.Result command(String name, String... options) {
        tenant.clearRequests();
        return cli.run(
                Stream.concat(Stream.of(name, "p.yml", "--format", "csv"), Stream.of(options))
                        .toArray(String[]::new));
    }

    protected Cli.Result run(String... options) {
        return command("run", options).expect(0);
    }

    /** Some columns of the closing table's first line. */
    protected static String summary(Cli.Result result, String... columns) {
        List<String> values = List.of(result.lines().get(1).split(",", -1));
        return Stream.of(columns)
                .map(
                        column ->
                                values.get(
                                        List.of(result.lines().get(0).split(",")).indexOf(column)))
                .collect(joining(" "));
    }
}
