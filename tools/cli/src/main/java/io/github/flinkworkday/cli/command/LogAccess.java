package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.file.WarehouseAddress;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** What {@code log}, {@code rewind} and {@code reset} share. None of them starts Flink. */
final class LogAccess {
    /** What a command does with a table's log. */
    interface Work {
        void doWith(Session session, TableName table, IncrementLog log);
    }

    @Option(
            names = "--dataflow",
            paramLabel = "NAME[.SET]",
            description = "Only this dataflow, or this set of it.")
    @Nullable
    private String dataflow;

    @Mixin private WarehouseOption warehouse;
    @Mixin private FormatOption format;

    @Nullable
    String dataflow() {
        return dataflow;
    }

    /** Works on a table's log. What that then calls invalid is one of the command's arguments. */
    int withLog(Invocation invocation, String name, Work work) {
        try (Session session = connect(invocation)) {
            TableName table =
                    blamingArguments(
                            () -> TableName.parse(name, session.warehouse().defaultSchema()));
            // A record that is damaged or too new is no fault of the arguments.
            session.tables().record(table);
            return blamingArguments(
                    () -> {
                        work.doWith(session, table, IncrementLog.require(session, table));
                        return ExitStatus.DONE.code();
                    });
        }
    }

    private static <T> T blamingArguments(Supplier<T> step) {
        try {
            return step.get();
        } catch (IncrementalLoadException e) {
            throw e.getKind() == IncrementalLoadException.Kind.INVALID
                    ? new CommandException(ExitStatus.WRONG_INPUT, e.getMessage(), e)
                    : e;
        }
    }

    Session connect(Invocation invocation) {
        WarehouseAddress address = warehouse.resolve(invocation, invocation.workingDirectory());
        if (address.file().filter(Files::notExists).isPresent()) {
            throw CommandException.wrongInput(
                    "There is no warehouse at "
                            + address
                            + ". Name it with --warehouse; by default it lies beside the file that was run.");
        }
        return Warehouse.of(address.url(), address.username(), address.password()).connect();
    }

    ResultWriter results(Invocation invocation, List<String> columns) {
        return format.get().open(invocation.console(), columns);
    }

    /** The dataflows of a table that {@code --dataflow} leaves. */
    List<Dataflow> dataflows(Session session, TableName table, Marks marks) {
        Set<Dataflow> known =
                new LinkedHashSet<>(IncrementLog.declaredDataflows(session.tables().record(table)));
        if (known.isEmpty()) {
            known.addAll(
                    marks.dataflows().isEmpty() ? List.of(Dataflow.DEFAULT) : marks.dataflows());
        }
        return known.stream()
                .filter(
                        flow ->
                                dataflow == null
                                        || dataflow.equals(flow.name())
                                        || dataflow.equals(flow.toString()))
                .sorted(Comparator.comparing(Dataflow::toString))
                .toList();
    }

    /** Prints each mark as it was and as it is now. */
    int override(Invocation invocation, String name, Work steering) {
        return withLog(
                invocation,
                name,
                (session, table, log) -> {
                    Marks before = log.marks();
                    steering.doWith(session, table, log);
                    printChange(invocation, session, table, before, log.marks());
                });
    }

    private void printChange(
            Invocation invocation, Session session, TableName table, Marks before, Marks after) {
        try (ResultWriter out =
                results(invocation, List.of("table", "dataflow", "mark_before", "mark_after"))) {
            for (Dataflow flow : dataflows(session, table, after)) {
                out.write(
                        Arrays.asList(
                                table.toString(),
                                flow.toString(),
                                before.of(flow),
                                after.of(flow)));
            }
        }
    }
}
