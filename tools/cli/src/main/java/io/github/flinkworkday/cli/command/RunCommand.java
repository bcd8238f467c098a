package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.run.PipelineRun;
import io.github.flinkworkday.pipeline.settings.Durations;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.status.Watchers;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

@Command(
        name = "run",
        header = "Update the tables of a pipeline file from their reports.",
        description =
                "Rows and mark are committed together, so a run may fail or be stopped at any moment, and be run again.",
        footer = {
            "  flink-workday run pipeline.yml",
            "  flink-workday run pipeline.yml --target prod --warehouse jdbc:postgresql://db/dw --every 15m",
            "  flink-workday run pipeline.yml --table journal --from 2024-01-01 --to 2024-03-31",
            "  flink-workday run pipeline.yml --sweep --from 2025-01-01"
        })
final class RunCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin private PipelineOptions pipeline;

    @Option(
            names = "--every",
            paramLabel = "TIME",
            description = "Keep running, and start an update this often, as in 15m.")
    @Nullable
    private String every;

    @Option(
            names = "--full-refresh",
            description =
                    "Load everything again, and swap the table's contents when that is whole.")
    private boolean fullRefresh;

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description = "Backfill from this day or time. The mark stays.")
    @Nullable
    private String from;

    @Option(
            names = "--to",
            paramLabel = "DATE",
            description = "The last day or time. Default: where a regular update ends.")
    @Nullable
    private String to;

    @Option(
            names = "--sweep",
            description =
                    "Read all that is loaded again now, or --from/--to, and not only the day's share.")
    private boolean sweep;

    @Mixin private PartitionOption partitions;

    @Option(
            names = "--allow-deletes",
            description = "Delete rows even if suspiciously many are gone.")
    private boolean allowDeletes;

    @Option(
            names = "--dry-run",
            description = "Show what would be read. Runs no report, and writes nothing.")
    private boolean dryRun;

    @Mixin private WatchOptions watch;
    @Mixin private FormatOption format;
    @Mixin private FlinkOptions flinkOptions;

    RunCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        Period period = pipeline.period(from, to, partitions.get(sweep));
        Optional<Duration> interval = interval(period);
        if (fullRefresh && (sweep || period.isBounded() || !period.partitions().isEmpty())) {
            throw ExplainedException.wrongInput(
                    "--full-refresh loads everything, so it goes with neither --sweep nor --from nor --partition.");
        }
        FlinkTarget flink = flinkOptions.target();
        if (!dryRun) {
            flink.warmUp();
        }
        List<PipelineTable> tables = pipeline.tables(invocation, flink, period);
        Host host = PipelineOptions.host(invocation, flink);
        Watchers watchers = watch.watchers(invocation, host);
        invocation.console().stampLines(host.clock());
        PipelineRun run =
                new PipelineRun(
                        host, new RunSettings(period, sweep, fullRefresh, allowDeletes, dryRun));
        while (true) {
            long started = System.nanoTime();
            List<Outcome> outcomes = run.update(tables);
            ClosingTable.print(outcomes, format.get(), invocation.console());
            ExitStatus status =
                    outcomes.stream().map(Outcome::status).reduce(ExitStatus.DONE, ExitStatus::and);
            if (status == ExitStatus.INTERRUPTED) {
                invocation
                        .console()
                        .say(
                                "Tables and marks are as of their last commits, and the next run goes on from there.");
            } else if (!dryRun) {
                watchers.tellOfRun(tables, outcomes);
            }
            if (interval.isEmpty() || status == ExitStatus.INTERRUPTED || !run.canGoOn(tables)) {
                return status.code();
            }
            Thread.sleep(
                    Math.max(0, interval.get().minusNanos(System.nanoTime() - started).toMillis()));
        }
    }

    private Optional<Duration> interval(Period period) {
        if (every == null) {
            return Optional.empty();
        } else if (fullRefresh
                || allowDeletes
                || dryRun
                || period.isBounded()
                || period.today() != null
                || !period.partitions().isEmpty()) {
            throw ExplainedException.wrongInput(
                    "--full-refresh, --allow-deletes, --dry-run, --from, --partition and --today are for one run, and don't go with --every.");
        }
        return Optional.of(
                Durations.parse(every)
                        .orElseThrow(
                                () ->
                                        ExplainedException.wrongInput(
                                                "--every " + Durations.EXPECTED)));
    }
}
