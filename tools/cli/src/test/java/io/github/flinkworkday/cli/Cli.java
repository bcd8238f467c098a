package io.github.flinkworkday.cli;

import io.github.flinkworkday.cli.command.FlinkWorkdayCommand;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.pipeline.Surroundings;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Runs commands in this process, on the embedded cluster that all tests share. */
public final class Cli {
    private final Path folder;
    private final Map<String, String> environment = new HashMap<>();
    private volatile StringWriter liveOut = new StringWriter();
    private volatile StringWriter liveErr = new StringWriter();
    private Clock clock = Clock.systemUTC();
    private int terminalWidth;
    private String input = "";

    /** What a command left behind. */
    public record Result(int status, String out, String err) {
        public Result expect(int expected) {
            assertThat(status).as("exit status, after:%n%s%s", out, err).isEqualTo(expected);
            assertThat(err).doesNotContain("\tat ");
            return this;
        }

        public List<String> lines() {
            return out.lines().toList();
        }
    }

    public Cli(Path folder) {
        this.folder = folder;
    }

    public Cli set(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    public Cli clock(Clock clock) {
        this.clock = clock;
        return this;
    }

    public Cli onTerminal() {
        terminalWidth = 100;
        return this;
    }

    public Cli input(String text) {
        input = text;
        return this;
    }

    public Invocation invocation(Writer out, Writer err) {
        return new Invocation(
                new Console(out, err, terminalWidth),
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new Surroundings(environment, folder, clock));
    }

    public Result run(String... arguments) {
        StringWriter err = new StringWriter();
        StringWriter out = new StringWriter();
        liveOut = out;
        liveErr = err;
        int status = FlinkWorkdayCommand.execute(invocation(out, err), arguments);
        return new Result(status, out.toString(), err.toString());
    }

    /** What the running command has printed so far. */
    public String outSoFar() {
        return liveOut.toString();
    }

    public String errSoFar() {
        return liveErr.toString();
    }

    /** Runs a command that must succeed. */
    public Result ok(String... arguments) {
        return run(arguments).expect(0);
    }

    public Path write(String name, String text) {
        return write(name, text.getBytes(UTF_8));
    }

    public Path write(String name, byte[] bytes) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            return Files.write(folder.resolve(name), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
