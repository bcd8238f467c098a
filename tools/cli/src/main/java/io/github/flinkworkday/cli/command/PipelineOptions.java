package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.ConsoleListener;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The file and the options that {@code run}, {@code check} and {@code verify} share. */
final class PipelineOptions {
    @Parameters(
            index = "0",
            paramLabel = "FILE",
            description =
                    "A pipeline file, a folder with a databricks.yml, or the URL of a report to take whole.")
    private String source;

    @Option(
            names = "--var",
            paramLabel = "NAME=VALUE",
            description = "Set a variable of the file, or several as a=1,b=2. May be repeated.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(
            names = {"-t", "--target"},
            paramLabel = "NAME",
            description = "Choose one of the file's targets. Default: DATABRICKS_BUNDLE_TARGET.")
    @Nullable
    private String target;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only this table, as name or schema.name. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Option(
            names = "--today",
            paramLabel = "DATE",
            description = "Take this day, as YYYY-MM-DD, for current_date().")
    @Nullable
    private String today;

    @Mixin private WarehouseOption warehouse;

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
        PipelineFile file = read(invocation);
        PipelineTables all =
                new PipelineTables(
                        file,
                        report -> warehouse.destinationOf(report, invocation, file.folder()),
                        invocation.surroundings(),
                        period);
        all.requireWithinReachOf(flink);
        if (!file.passedOver().isEmpty()) {
            invocation
                    .console()
                    .say(
                            "Passing over what only matters on Databricks: "
                                    + String.join(", ", file.passedOver())
                                    + ".");
        }
        List<PipelineTable> chosen = all.named(tables);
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

    private PipelineFile read(Invocation invocation) {
        if (!source.matches("(?is)https?://.*")) {
            return PipelineFile.read(
                    invocation.surroundings(), Path.of(source), target, variables());
        } else if (target != null || !variables.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "--target and --var are for a pipeline file, not for a URL.");
        }
        return new PipelineFile(
                invocation.workingDirectory(), List.of(Report.snapshotOf(source)), List.of());
    }

    /** A comma belongs to the value unless another assignment follows it. */
    private Map<String, String> variables() {
        Map<String, String> all = new LinkedHashMap<>();
        variables.forEach(
                (name, value) -> {
                    for (String assignment :
                            (name + "=" + value)
                                    .split(",(?=([A-Za-z_]|workspace\\.[\\w.]+)[\\w-]*=)")) {
                        String[] sides = assignment.split("=", 2);
                        if (sides.length < 2) {
                            throw ExplainedException.wrongInput(
                                    "--var takes NAME=VALUE, and " + assignment + " has no value.");
                        }
                        all.put(sides[0], sides[1]);
                    }
                });
        return all;
    }

    static Host host(Invocation invocation, FlinkTarget flink) {
        Clock clock = invocation.surroundings().clock();
        return new Host(clock, flink, new ConsoleListener(invocation.console(), clock));
    }
}
