package io.github.flinkworkday.benchmarks.source;

import io.github.flinkworkday.benchmarks.LocalFlink;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.benchmarks.UpdateCount;

import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.function.FunctionWithException;

import com.fasterxml.jackson.databind.ObjectMapper;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a {@link JournalJob} in a JVM of its own, whose heap must hold all of Flink as well. */
public final class SmallHeap {
    static final int MEGABYTES = 256;

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int SAMPLE_MILLIS = 2000;

    private SmallHeap() {}

    /**
     * A job that polls is stopped with a savepoint once its second update has ended and all rows
     * have arrived.
     */
    record Task(Map<String, String> options, List<String> columns, long rows) {}

    /**
     * @param liveBytes the most that the heap held after any of the full collections forced on it
     * @param stateBytes the size of the savepoint, which holds RocksDB's own files
     */
    record Outcome(Totals totals, long liveBytes, long stateBytes) {}

    static Outcome run(Path scratch, Task task) throws IOException, InterruptedException {
        return run(
                scratch,
                task,
                System.getProperty("java.class.path"),
                SmallHeap.class,
                Outcome.class);
    }

    /** The main class reads {@code task.json}, and prints its result as JSON. */
    static <T> T run(Path scratch, Task task, String classPath, Class<?> main, Class<T> result)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(scratch, "job-");
        JSON.writeValue(folder.resolve("task.json").toFile(), task);
        List<String> command =
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + MEGABYTES + "m",
                        "-XX:+UseSerialGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "--add-opens=java.base/java.util=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        classPath,
                        main.getName());
        return JSON.readValue(Subprocess.run(folder, command, Map.of()).output(), result);
    }

    public static void main(String[] args) {
        printAndExit(SmallHeap::measure);
    }

    static void printAndExit(FunctionWithException<Task, Object, Exception> measurement) {
        try {
            Task task = JSON.readValue(new File("task.json"), Task.class);
            System.out.println(JSON.writeValueAsString(measurement.apply(task)));
            System.exit(0);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static Outcome measure(Task task) throws Exception {
        boolean polls = task.options().containsKey("scan.poll-interval");
        Path checkpoints = Files.createDirectory(Path.of("checkpoints").toAbsolutePath());
        JobClient job =
                JournalJob.start(
                        polls
                                ? onRocksDb(checkpoints)
                                : LocalFlink.settings(RuntimeExecutionMode.BATCH),
                        task.options(),
                        task.columns());
        CompletableFuture<JobExecutionResult> end = job.getJobExecutionResult();
        long live = 0;
        while (!end.isDone()
                && (UpdateCount.finished() < 2 || JournalJob.totals().rows() < task.rows())) {
            TimeUnit.MILLISECONDS.sleep(SAMPLE_MILLIS);
            live = Math.max(live, liveBytes());
        }
        if (!polls || end.isDone()) {
            end.get();
            return new Outcome(JournalJob.totals(), live, 0);
        }
        LocalFlink.checkpoint(job);
        live = Math.max(live, liveBytes());
        Path savepoint = Path.of("savepoint").toAbsolutePath();
        job.stopWithSavepoint(false, savepoint.toUri().toString(), SavepointFormatType.NATIVE)
                .get();
        return new Outcome(JournalJob.totals(), live, sizeOf(savepoint));
    }

    private static long liveBytes() {
        System.gc();
        // The current usage would count what the job has allocated since.
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    static Configuration onRocksDb(Path checkpoints) {
        Configuration settings = LocalFlink.settings(RuntimeExecutionMode.STREAMING);
        settings.setString("state.backend.type", "rocksdb");
        settings.setString("execution.checkpointing.incremental", "true");
        settings.setString("execution.checkpointing.interval", "10 s");
        settings.setString("execution.checkpointing.dir", checkpoints.toUri().toString());
        return settings;
    }

    private static long sizeOf(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
