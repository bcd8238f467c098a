package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;

class FlinkWorkdayCommandTest {
    @TempDir Path folder;

    @Test
    void helpHasExamplesAndExitStatuses() {
        assertThat(new Cli(folder).ok("--help").out()).contains("Examples:", "Exit status:", "75");
        assertThat(new Cli(folder).ok("sql", "--help").out()).contains("Examples:", "--warehouse");
    }

    @Test
    void completesCommandsAndOptions() {
        assertThat(new Cli(folder).ok("completion").out())
                .contains("complete -F", "--warehouse", "csv");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            sqll                             | Did you mean: flink-workday sql
            sql                              | either a file or -e
            sql missing.sql                  | There is no file
            sql -e x --format xml            | --format
            sql -e x --cluster nowhere       | HOST:PORT
            sql -e x --warehouse mysql://db/x | DuckDB file or a jdbc:postgresql: URL
            """)
    void wrongArgumentsExitWithTwo(String arguments, String message) {
        Cli.Result result = new Cli(folder).run(arguments.split(" ")).expect(2);

        assertThat(result.err()).contains(message);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void onlyVerboseShowsAStackTrace() {
        assertThat(new Cli(folder).run("sql", "--verbose").err()).contains("\tat ");
    }
}
