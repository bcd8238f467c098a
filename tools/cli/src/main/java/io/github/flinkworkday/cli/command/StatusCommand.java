package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.status.Statuses;
import io.github.flinkworkday.pipeline.status.TableStatus;
import io.github.flinkworkday.pipeline.status.Watchers;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

@Command(
        name = "status",
        header = "Show how each table of a pipeline file is doing. Asks Workday nothing.",
        description =
                "A table is ok, failed, stale (its last success is older than the option freshness, or its sweeps are overdue), never loaded, or unknown. Exits with 1 unless all are ok.",
        footer = {
            "  flink-workday status pipeline.yml",
            "  flink-workday status pipeline.yml --notify '$${file:/etc/workday/webhook}'"
        })
final class StatusCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin private FileOptions files;
    @Mixin private WatchOptions watch;
    @Mixin private FormatOption format;

    StatusCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Host host = PipelineOptions.host(invocation, FlinkTarget.embedded(Map.of()));
        Watchers watchers = watch.watchers(invocation, host);
        List<ExplainedException> failures = new ArrayList<>();
        List<TableStatus> statuses =
                Statuses.of(files.tables(invocation), List.of(), host, failures::add);
        for (ExplainedException failure : failures) {
            // A run that has the DuckDB file open is no reason for alarm.
            if (Failures.kindOf(failure).equals("busy")) {
                throw failure;
            }
        }
        try (ResultWriter out =
                format.get()
                        .open(
                                invocation.console(),
                                List.of(
                                        "table",
                                        "state",
                                        "last_success",
                                        "last_attempt",
                                        "mark",
                                        "error",
                                        "checked_at"))) {
            statuses.forEach(
                    status ->
                            out.write(
                                    Arrays.asList(
                                            status.table().name(),
                                            status.state().toString(),
                                            toTheSecond(status.lastSuccess()),
                                            toTheSecond(status.lastAttempt()),
                                            status.mark(),
                                            status.error(),
                                            toTheSecond(status.checkedAt()))));
        }
        watchers.tell(statuses);
        return statuses.stream()
                .map(TableStatus::exitStatus)
                .reduce(ExitStatus.DONE, ExitStatus::and)
                .code();
    }

    @Nullable
    private static Instant toTheSecond(@Nullable Instant time) {
        return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
    }
}
