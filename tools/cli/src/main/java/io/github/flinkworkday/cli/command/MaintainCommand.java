package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.settings.Durations;
import io.github.flinkworkday.pipeline.state.Rejects;
import io.github.flinkworkday.pipeline.state.RunHistory;
import io.github.flinkworkday.pipeline.status.Alerts;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

@Command(
        name = "maintain",
        header = "Tidy the lake tables of a pipeline file. Asks Workday nothing.",
        description =
                "Joins small files, expires old versions, and deletes the files that no version needs. It is safe beside a run.",
        footer = {
            "  flink-workday maintain pipeline.yml --warehouse delta:lake",
            "  flink-workday maintain pipeline.yml --keep 30d"
        })
final class MaintainCommand implements Callable<Integer> {
    private static final List<String> LEDGERS =
            List.of(RunHistory.TABLE, Rejects.TABLE, Alerts.LEDGER);

    private final Invocation invocation;

    @Mixin private FileOptions files;

    @Option(
            names = "--keep",
            paramLabel = "DURATION",
            description =
                    "For how long a version stays readable after it was replaced. Default: the retention in the table's own properties, or else 7d.")
    private @Nullable String keep;

    @Mixin private FormatOption format;

    private record Place(Destination destination, TableName table) {}

    MaintainCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    private static Duration parse(String keep) {
        return Durations.parse(keep)
                .orElseThrow(() -> ExplainedException.wrongInput("--keep " + Durations.EXPECTED));
    }

    @Override
    public Integer call() {
        Duration kept = keep == null ? null : parse(keep);
        List<Place> places =
                files.tables(invocation).stream()
                        .flatMap(
                                table ->
                                        Stream.concat(
                                                        Stream.of(table.tableName()),
                                                        LEDGERS.stream()
                                                                .map(table.tableName()::sibling))
                                                .map(name -> new Place(table.destination(), name)))
                        .distinct()
                        .toList();
        List<List<Object>> done = new ArrayList<>();
        List<ExitStatus> failures = new ArrayList<>();
        for (Place place : places) {
            try {
                place.destination
                        .maintain(place.table, kept)
                        .ifPresent(
                                upkeep ->
                                        done.add(
                                                List.of(
                                                        place.table.toString(),
                                                        upkeep.dataFilesBefore,
                                                        upkeep.dataFilesAfter,
                                                        upkeep.deletedFiles)));
            } catch (IncrementalLoadException e) {
                ExplainedException failure = Failures.explain(e).at(place.table.toString());
                if (failure.status() == ExitStatus.INTERRUPTED) {
                    throw failure;
                }
                invocation.console().error(failure.getMessage());
                failures.add(failure.status());
            }
        }
        if (done.isEmpty() && failures.isEmpty()) {
            invocation
                    .console()
                    .say(
                            "None of the tables is in a lake, so there is nothing to do. Name the lake as for run.");
        }
        try (ResultWriter out =
                format.get()
                        .open(
                                invocation.console(),
                                List.of(
                                        "table",
                                        "data_files_before",
                                        "data_files_after",
                                        "files_deleted"))) {
            done.forEach(out::write);
        }
        return failures.stream().mapToInt(ExitStatus::code).min().orElse(ExitStatus.DONE.code());
    }
}
