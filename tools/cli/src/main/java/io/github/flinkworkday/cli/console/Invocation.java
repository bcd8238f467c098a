package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.Surroundings;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Clock;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Everything a command takes from outside its arguments, so that tests can supply it. */
public record Invocation(Console console, InputStream in, Surroundings surroundings) {

    /** The surroundings of this process. */
    public static Invocation ofProcess() {
        // bin/flink-workday sets this on a terminal, to 0 if it doesn't know the width.
        Integer width = Integer.getInteger("flink-workday.terminal-width");
        return new Invocation(
                new Console(
                        writerOf(FileDescriptor.out),
                        writerOf(FileDescriptor.err),
                        width == null ? 0 : width > 0 ? width : 80),
                System.in,
                new Surroundings(System.getenv(), Path.of("").toAbsolutePath(), Clock.systemUTC()));
    }

    public Path resolve(Path path) {
        return surroundings.resolve(path);
    }

    public Path workingDirectory() {
        return surroundings.workingDirectory();
    }

    private static Writer writerOf(FileDescriptor stream) {
        return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
    }
}
