package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.ConsoleListener;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;

/** The file and the options that {@code run}, {@code check} and {@code verify} share. */
final class PipelineOptions {
    @Mixin private FileOptions files;

    @Option(
            names = "--today",
            paramLabel = "DATE",
            description = "Take this day, as YYYY-MM-DD, for current_date().")
    @Nullable
    private String today;

    Period period(@Nullable String from, @Nullable String to) {
        try {
            return new Period(today == null ? null : LocalDate.parse(today.strip()), from, to);
        } catch (DateTimeException e) {
            throw ExplainedException.wrongInput(
                    "--today takes a date as YYYY-MM-DD, not " + today + ".");
        }
    }

    /**
     * Reads and checks the whole file, before any report is asked. A bounded period concerns no
     * snapshot.
     */
    List<PipelineTable> tables(Invocation invocation, FlinkTarget flink, Period period) {
        PipelineFile file = files.read(invocation);
        PipelineTables all = files.tablesOf(file, invocation, period);
        all.requireReadable(flink);
        if (!file.passedOver().isEmpty()) {
            invocation
                    .console()
                    .say(
                            "Passing over what only matters on Databricks: "
                                    + String.join(", ", file.passedOver())
                                    + ".");
        }
        List<PipelineTable> chosen = files.chosenAmong(all);
        if (!period.isBounded()) {
            return chosen;
        } else if (chosen.stream().noneMatch(PipelineTable::isIncremental)) {
            throw ExplainedException.wrongInput(
                    "--from and --to are for incremental reports, and a snapshot is always read whole.");
        }
        chosen.stream()
                .filter(table -> !table.isIncremental())
                .forEach(
                        table ->
                                invocation
                                        .console()
                                        .say(
                                                table.name()
                                                        + ": Left out, since a snapshot has no range."));
        return chosen.stream().filter(PipelineTable::isIncremental).toList();
    }

    static Host host(Invocation invocation, FlinkTarget flink) {
        Clock clock = invocation.surroundings().clock();
        return new Host(clock, flink, new ConsoleListener(invocation.console(), clock, true));
    }
}
