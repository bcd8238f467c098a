package io.github.flinkworkday.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A process that did not fail: what it printed, and how long it ran.
 *
 * @param finished false if it was stopped at its time limit
 */
public record Subprocess(String output, double seconds, boolean finished) {
    private static final Duration HUNG = Duration.ofMinutes(30);

    public static Subprocess run(Path folder, List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        Subprocess process = runAtMost(HUNG, folder, command, variables);
        if (!process.finished) {
            throw new IOException(command.get(0) + " hung.");
        }
        return process;
    }

    public static Subprocess runAtMost(
            Duration limit, Path folder, List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        Path output = Files.createTempFile("benchmark-", ".out");
        Path errors = Files.createTempFile("benchmark-", ".err");
        ProcessBuilder builder =
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectOutput(output.toFile())
                        .redirectError(errors.toFile());
        builder.environment().putAll(variables);
        long start = System.nanoTime();
        Process process = builder.start();
        try {
            boolean finished = process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
            double seconds = (System.nanoTime() - start) / 1e9;
            if (!finished) {
                process.destroy();
                process.waitFor(1, TimeUnit.MINUTES);
            } else if (process.exitValue() != 0) {
                throw new IOException(
                        command.get(0)
                                + " ended with status "
                                + process.exitValue()
                                + ":\n"
                                + Files.readString(errors)
                                + Files.readString(output));
            }
            return new Subprocess(Files.readString(output), seconds, finished);
        } finally {
            process.destroyForcibly();
            Files.delete(output);
            Files.delete(errors);
        }
    }
}
