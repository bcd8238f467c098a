package io.github.flinkworkday.benchmarks.source;

import io.github.flinkworkday.benchmarks.LocalFlink;
import io.github.flinkworkday.benchmarks.Release;
import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.benchmarks.UpdateCount;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/**
 * A polling table's first load and then a sweep of a 28th of it, beside release 0.2.0, which emits
 * each change at once and visits all keys in a sweep.
 */
public final class FirstLoad {

    private static final String CONNECTOR = "flink-connector-workday";
    private static final int YEARS = 2;
    private static final int SWEPT_DAYS = 26;

    private FirstLoad() {}

    /** Processor time is that of the job's process. The tenant has its own. */
    record Outcome(
            Totals totals,
            double seconds,
            double processorSeconds,
            double slowestCheckpointSeconds,
            double sweepProcessorSeconds) {}

    public static List<Figure> measure(Setting setting) throws Exception {
        long keys = setting.rows(5_000_000);
        String classPath = System.getProperty("java.class.path");
        Stream<String> others =
                Stream.of(classPath.split(File.pathSeparator))
                        .filter(entry -> !entry.contains(CONNECTOR));
        String released =
                releasedConnector(setting)
                        + File.pathSeparator
                        + others.collect(Collectors.joining(File.pathSeparator));
        Outcome before = run(setting, keys, released);
        Outcome now = run(setting, keys, classPath);
        String load = "First load of " + Samples.count(keys) + " keys on RocksDB";
        return List.of(
                figure(load, now.seconds, before.seconds, Target.costAtMost(1.3)),
                figure(
                        load + ", processor time",
                        now.processorSeconds,
                        before.processorSeconds,
                        Target.costAtMost(1.3)),
                figure(
                        "Its slowest checkpoint",
                        now.slowestCheckpointSeconds,
                        before.slowestCheckpointSeconds,
                        Target.ANY_COST),
                figure(
                        "A sweep of a 28th of it, processor time",
                        now.sweepProcessorSeconds,
                        before.sweepProcessorSeconds,
                        Target.ANY_COST));
    }

    public static void main(String[] args) {
        SmallHeap.printAndExit(FirstLoad::loadAndSweep);
    }

    private static Figure figure(String work, double seconds, double ofRelease, Target target) {
        return Figure.of(
                work, Cost.seconds(seconds), Release.NAME, Cost.seconds(ofRelease), target);
    }

    private static Outcome run(Setting setting, long keys, String classPath) throws Exception {
        try (Tenant tenant = Samples.tenant()) {
            Report journal = tenant.addReport(Samples.journal(keys, YEARS));
            Map<String, String> options =
                    JournalJob.since(Samples.firstDay(YEARS), tenant, journal);
            options.put("scan.poll-interval", "1 h");
            Outcome outcome =
                    SmallHeap.run(
                            setting.scratch(),
                            new SmallHeap.Task(options, Memory.FOUR_COLUMNS, keys),
                            classPath,
                            FirstLoad.class,
                            Outcome.class);
            requireEqual("Rows read", outcome.totals, Totals.ofJournal(keys));
            return outcome;
        }
    }

    private static Outcome loadAndSweep(SmallHeap.Task task) throws Exception {
        Configuration settings = SmallHeap.onRocksDb(Path.of("checkpoints").toAbsolutePath());
        JobClient job = JournalJob.start(settings, task.options(), task.columns());
        long began = System.nanoTime();
        double processorBefore = processorSeconds();
        // A checkpoint that is due before the tasks run counts as failed.
        await(job, () -> JournalJob.totals().rows() > 0);
        long tooEarly = LocalFlink.checkpoints(job).getCounts().getNumberOfFailedCheckpoints();
        await(job, () -> JournalJob.totals().rows() >= task.rows() && UpdateCount.finished() > 0);
        double seconds = (System.nanoTime() - began) / 1e9;
        double processor = processorSeconds() - processorBefore;
        Totals totals = JournalJob.totals();
        CheckpointStatsSnapshot checkpoints = LocalFlink.checkpoints(job);
        requireEqual(
                "Failed checkpoints",
                checkpoints.getCounts().getNumberOfFailedCheckpoints(),
                tooEarly);
        double slowest =
                checkpoints.getSummaryStats().getEndToEndDurationStats().getMaximum() / 1e3;
        String folder = Path.of("savepoint").toAbsolutePath().toUri().toString();
        settings.setString(
                "execution.state-recovery.path",
                job.stopWithSavepoint(false, folder, SavepointFormatType.NATIVE).get());
        return new Outcome(totals, seconds, processor, slowest, sweep(settings, task));
    }

    /** From the end of the restored job's increment until all that the sweep emits has left. */
    private static double sweep(Configuration settings, SmallHeap.Task task) throws Exception {
        Map<String, String> options = new HashMap<>(task.options());
        long days =
                LocalDate.now(ZoneId.of("America/Los_Angeles")).toEpochDay()
                        - Samples.LAST_DAY.toEpochDay()
                        + SWEPT_DAYS
                        - 1;
        options.put("deletes.sweep-range", days + " d");
        options.put("deletes.sweep-interval", "30 s");
        UpdateCount.forget();
        JobClient job = JournalJob.start(settings, options, task.columns());
        await(job, () -> UpdateCount.finished() >= 1);
        double before = processorSeconds();
        await(job, () -> UpdateCount.finished() >= 2);
        // A barrier follows the sweep's end, and its checkpoint lets the changes out.
        LocalFlink.checkpoint(job);
        await(
                job,
                () ->
                        JournalJob.totals().rows()
                                >= task.rows() * (SWEPT_DAYS - 1) / (365L * YEARS + 1));
        return processorSeconds() - before;
    }

    private static void await(JobClient job, BooleanSupplier condition) throws Exception {
        CompletableFuture<?> end = job.getJobExecutionResult();
        while (!condition.getAsBoolean()) {
            requireEqual("The job's end", String.valueOf(end.getNow(null)), "null");
            TimeUnit.MILLISECONDS.sleep(50);
        }
    }

    private static double processorSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** The release's classes, built from the repository's history and kept for later runs. */
    private static Path releasedConnector(Setting setting) throws Exception {
        Path home = Release.in(setting).home();
        Path classes = home.resolve(CONNECTOR).resolve("target/classes");
        if (!Files.exists(classes)) {
            Subprocess.run(
                    home,
                    List.of("mvn", "-B", "-q", "-Dquick", "-pl", CONNECTOR, "-am", "compile"),
                    Map.of());
        }
        return classes;
    }
}
