package io.github.flinkworkday.cli;

import io.github.flinkworkday.cli.command.FlinkWorkdayCommand;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.EmbeddedFlink;

import org.apache.flink.util.FileUtils;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;

/**
 * Does a little of everything that a typical command does, so that {@code bin/flink-workday} can
 * record the classes it loads. It touches only a temporary folder and the loopback address.
 */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("flink-workday-rehearsal-");
        int status;
        try {
            status = rehearse(folder, Invocation.ofProcess().console());
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
            EmbeddedFlink.discard();
        }
        System.exit(status);
    }

    static int rehearse(Path folder, Console console) {
        Invocation invocation =
                new Invocation(
                        console,
                        InputStream.nullInputStream(),
                        Map.of(),
                        folder,
                        Clock.systemUTC());
        return FlinkWorkdayCommand.execute(
                invocation,
                "sql",
                "-e",
                "SELECT n, COUNT(*) FROM (VALUES (1), (2)) AS t (n) GROUP BY n ORDER BY n");
    }
}
