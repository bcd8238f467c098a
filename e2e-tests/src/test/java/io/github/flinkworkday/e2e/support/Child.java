package io.github.flinkworkday.e2e.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** A process whose output goes to files, and which does not outlive the tests. */
public final class Child implements AutoCloseable {
    /** Spares a JVM the checking of bytecode, a good part of its start. */
    static final List<String> NO_VERIFIER =
            List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote");

    static {
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(
                                () ->
                                        ProcessHandle.current()
                                                .descendants()
                                                .forEach(ProcessHandle::destroyForcibly)));
    }

    private final Process process;
    private final Path out;
    private final Path err;

    private Child(Process process, Path out, Path err) {
        this.process = process;
        this.out = out;
        this.err = err;
    }

    public static Child start(ProcessBuilder builder, Path logs, String name) throws IOException {
        Path out = logs.resolve(name + ".out");
        Path err = logs.resolve(name + ".err");
        Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        process.getOutputStream().close();
        return new Child(process, out, err);
    }

    /** Runs a short command that must succeed, and gives its standard output. */
    public static String run(String... command) throws IOException {
        String name = Path.of(command[0]).getFileName().toString();
        try (Child child = start(new ProcessBuilder(command), Build.newFolder(name), name)) {
            return child.awaitSuccess().out();
        }
    }

    /** A program of the JDK that runs the tests. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public long pid() {
        return process.pid();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    public boolean endsWithin(Duration time) {
        try {
            return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public int awaitExit() {
        if (!endsWithin(Wait.DEADLINE)) {
            kill();
            throw new AssertionError("The process did not end. " + this);
        }
        return process.exitValue();
    }

    public Child awaitStatus(int status) {
        assertThat(awaitExit()).as("exit status. %s", this).isEqualTo(status);
        return this;
    }

    public Child awaitSuccess() {
        return awaitStatus(0);
    }

    /** Waits for the pattern on standard output, and gives its first group. */
    public String awaitOutput(String regex) {
        Matcher match = Pattern.compile(regex).matcher("");
        Wait.forIt(regex + " in " + out)
                .until(() -> !process.isAlive() || match.reset(out()).find());
        assertThat(match.reset(out()).find()).as("%s. %s", regex, this).isTrue();
        return match.group(1);
    }

    /** Waits until it has written to a file in the folder, and gives that file's entry in /proc. */
    public Path awaitWrittenFileIn(Path folder) throws IOException {
        Path real = folder.toRealPath();
        return Wait.forIt("an open file in " + folder)
                .failFast(() -> assertThat(process.isAlive()).as("alive. %s", this).isTrue())
                .until(() -> writtenFileIn(real), Optional::isPresent)
                .orElseThrow();
    }

    private Optional<Path> writtenFileIn(Path folder) throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc", String.valueOf(pid()), "fd"))) {
            return open.filter(entry -> isWrittenFileIn(folder, entry)).findAny();
        }
    }

    private static boolean isWrittenFileIn(Path folder, Path entry) {
        try {
            return Files.readSymbolicLink(entry).startsWith(folder) && Files.size(entry) > 0;
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    /** SIGKILL. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    @Override
    public String toString() {
        return out + " ends:\n" + tail(out()) + "\n" + err + " ends:\n" + tail(err());
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - 3000));
    }

    private static String read(Path file) {
        try {
            // The last character may be half written, which readString would refuse.
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
