package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Mark;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;
import io.github.flinkworkday.pipeline.state.StoredState;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code log}, {@code rewind} and {@code reset} share. None of them starts Flink. */
final class LogAccess {
    @Option(
            names = "--dataflow",
            paramLabel = "NAME[.SET]",
            description = "Only this dataflow, or this set of it.")
    @Nullable
    private String dataflow;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "Take the warehouse from this pipeline file, as run does.")
    @Nullable
    private Path file;

    @Mixin private BundleOptions bundle;
    @Mixin private WarehouseOption warehouse;
    @Mixin private FormatOption format;

    @Nullable
    String dataflow() {
        return dataflow;
    }

    /**
     * @param table as a person typed it, if they named one
     */
    Destination destination(Invocation invocation, @Nullable String table) {
        Destination destination =
                file != null
                        ? destinationIn(file, invocation, table)
                        : WarehouseOption.destinationAt(
                                warehouse.resolve(invocation, invocation.workingDirectory()));
        if (!destination.exists()) {
            throw ExplainedException.wrongInput(
                    "There is no warehouse at "
                            + destination
                            + ". Name it with --warehouse; by default it lies beside the file that was run.");
        }
        return destination;
    }

    private Destination destinationIn(Path path, Invocation invocation, @Nullable String table) {
        PipelineFile pipeline =
                PipelineFile.read(
                        invocation.surroundings(), path, bundle.target(), bundle.variables());
        List<Destination> found =
                new PipelineTables(
                                pipeline,
                                report ->
                                        warehouse.destinationOf(
                                                report, invocation, pipeline.folder()),
                                invocation.surroundings(),
                                new Period(null, null, null))
                        .named(Stream.ofNullable(table).toList()).stream()
                                .map(PipelineTable::destination)
                                .distinct()
                                .toList();
        if (found.size() != 1) {
            throw ExplainedException.wrongInput(
                    "%s writes to %s. Name a table that only one of them has."
                            .formatted(path, found));
        }
        return found.get(0);
    }

    ResultWriter results(Invocation invocation, List<String> columns) {
        return format.get().open(invocation.console(), columns);
    }

    static TableName tableIn(Destination destination, String name) {
        TableName table =
                Failures.blamingInput(() -> TableName.parse(name, destination.defaultSchema()));
        // Asked here, since a record that is damaged or too new is no fault of the arguments.
        destination.state(table);
        return table;
    }

    /** Sets the marks, or with null resets them, and prints each as it was and as it is now. */
    void setMark(Invocation invocation, String name, @Nullable String value, ZoneId zone) {
        Destination destination = destination(invocation, name);
        TableName table = tableIn(destination, name);
        if (value != null && StoredState.of(name, destination.state(table)).isSnapshot()) {
            throw ExplainedException.wrongInput(
                    table
                            + " has no mark to set, since each run reads its whole report or partitions of it. To read a partition again, use run --partition.");
        }
        Map<Dataflow, Object> before = new HashMap<>();
        List<Mark> after =
                Failures.blamingInput(
                        () -> {
                            destination
                                    .marks(table, dataflow)
                                    .forEach(mark -> before.put(mark.dataflow, mark.value));
                            destination.setMark(table, dataflow, value, zone);
                            return destination.marks(table, dataflow);
                        });
        try (ResultWriter out =
                results(invocation, List.of("table", "dataflow", "mark_before", "mark_after"))) {
            after.forEach(
                    mark ->
                            out.write(
                                    Arrays.asList(
                                            table.toString(),
                                            mark.dataflow.toString(),
                                            before.get(mark.dataflow),
                                            mark.value)));
        }
    }
}
