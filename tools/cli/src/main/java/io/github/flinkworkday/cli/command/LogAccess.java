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
import java.util.function.Consumer;

/** What {@code log}, {@code rewind} and {@code reset} share. None of them starts Flink. */
final class LogAccess {
    /** Writes a row that overrides a mark. */
    interface Steering {
        void appendTo(Session session, TableName table, IncrementLog log);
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

    /** Runs a command's work. What the log calls invalid there is one of the arguments. */
    int inWarehouse(Invocation invocation, Consumer<Session> work) {
        try (Session session = connect(invocation)) {
            try {
                work.accept(session);
            } catch (IncrementalLoadException e) {
                throw e.getKind() == IncrementalLoadException.Kind.INVALID
                        ? new CommandException(ExitStatus.WRONG_INPUT, e.getMessage(), e)
                        : e;
            }
        }
        return ExitStatus.DONE.code();
    }

    private Session connect(Invocation invocation) {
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
    int override(Invocation invocation, String name, Steering steering) {
        return inWarehouse(invocation, session -> override(invocation, session, name, steering));
    }

    private void override(Invocation invocation, Session session, String name, Steering steering) {
        TableName table = TableName.parse(name, session.warehouse().defaultSchema());
        IncrementLog log = IncrementLog.require(session, table);
        Marks before = log.marks();
        steering.appendTo(session, table, log);
        Marks after = log.marks();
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
