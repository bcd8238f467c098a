package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.ConsoleListener;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.PipelineFile;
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
import java.util.Set;
import java.util.function.Predicate;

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
        List<PipelineTable> chosen = files.chosenAmong(all);
        if (!period.partitions().isEmpty()) {
            Set<String> columns = period.partitions().keySet();
            List<String> known =
                    chosen.stream()
                            .flatMap(table -> table.options().partitionColumns().stream())
                            .distinct()
                            .toList();
            return only(
                    chosen,
                    table ->
                            columns.stream()
                                    .allMatch(
                                            column ->
                                                    table.options().partitionColumns().stream()
                                                            .anyMatch(column::equalsIgnoreCase)),
                    invocation,
                    "it has no such partitions",
                    "No table is partitioned by %s.%s"
                            .formatted(
                                    String.join(" and ", columns),
                                    Wording.hint(columns.iterator().next(), known)));
        }
        return !period.isBounded()
                ? chosen
                : only(
                        chosen,
                        PipelineTable::isIncremental,
                        invocation,
                        "a snapshot has no range",
                        "--from and --to are for incremental reports. A snapshot is always read whole, and partitions are chosen with --partition.");
    }

    private static List<PipelineTable> only(
            List<PipelineTable> tables,
            Predicate<PipelineTable> concerned,
            Invocation invocation,
            String reason,
            String ifNone) {
        if (tables.stream().noneMatch(concerned)) {
            throw ExplainedException.wrongInput(ifNone);
        }
        tables.stream()
                .filter(concerned.negate())
                .forEach(
                        table ->
                                invocation
                                        .console()
                                        .say(
                                                "%s: Left out, since %s."
                                                        .formatted(table.name(), reason)));
        return tables.stream().filter(concerned).toList();
    }

    static Host host(Invocation invocation, FlinkTarget flink) {
        Clock clock = invocation.surroundings().clock();
        return new Host(clock, flink, new ConsoleListener(invocation.console(), clock, true));
    }
}
