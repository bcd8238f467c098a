package io.github.flinkworkday.cli.console;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Everything a command takes from outside its arguments, so that tests can supply it. */
public record Invocation(
        Console console,
        InputStream in,
        Map<String, String> environment,
        Path workingDirectory,
        Clock clock) {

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
                System.getenv(),
                Path.of("").toAbsolutePath(),
                Clock.systemUTC());
    }

    /** An environment variable; an empty one counts as not set. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    public Path resolve(Path path) {
        return workingDirectory.resolve(path).normalize();
    }

    private static Writer writerOf(FileDescriptor stream) {
        return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
    }

    /** Leaves out the environment, which holds passwords. */
    @Override
    public String toString() {
        return "Invocation in " + workingDirectory;
    }
}
