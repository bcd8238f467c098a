package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.ConsoleListener;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.settings.ConcernedTables;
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
import java.util.Map;

/** The file and the options that {@code run}, {@code check} and {@code verify} share. */
final class PipelineOptions {
    @Mixin private FileOptions files;

    @Option(
            names = "--today",
            paramLabel = "DATE",
            description = "Take this day, as YYYY-MM-DD, for current_date().")
    @Nullable
    private String today;

    Period period(
            @Nullable String from, @Nullable String to, Map<String, List<String>> partitions) {
        try {
            return new Period(
                    today == null ? null : LocalDate.parse(today.strip()), from, to, partitions);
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
        return ConcernedTables.among(files.chosenAmong(all), period, invocation.console()::say);
    }

    static Host host(Invocation invocation, FlinkTarget flink) {
        Clock clock = invocation.surroundings().clock();
        return new Host(clock, flink, new ConsoleListener(invocation.console(), clock, true));
    }
}
