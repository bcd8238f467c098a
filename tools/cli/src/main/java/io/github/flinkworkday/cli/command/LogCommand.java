package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableName;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

@Command(
        name = "log",
        header = "Show the mark of every table, or one table's increment log.",
        footer = {"  flink-workday log", "  flink-workday log fin.journal --limit 5 --format json"})
final class LogCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(arity = "0..1", paramLabel = "TABLE", description = "As schema.name.")
    @Nullable
    private String name;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "How many of a log's newest rows to show. Default: ${DEFAULT-VALUE}.")
    private int limit = 20;

    @Mixin private LogAccess access;

    LogCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        if (limit < 1) {
            throw CommandException.wrongInput("--limit must be at least 1.");
        }
        if (name != null) {
            return access.withLog(invocation, name, (session, table, log) -> printLog(log));
        }
        try (Session session = access.connect(invocation)) {
            printMarks(session);
            // The others are shown first; reading such a record says what is wrong with it.
            session.tables().schemas().stream()
                    .flatMap(schema -> session.tables().withUnreadableRecords(schema).stream())
                    .forEach(session.tables()::record);
        }
        return ExitStatus.DONE.code();
    }

    private void printMarks(Session session) {
        List<TableName> tables = new ArrayList<>(IncrementLog.tables(session));
        tables.sort(Comparator.comparing(TableName::toString));
        try (ResultWriter out =
                access.results(
                        invocation, List.of("table", "dataflow", "mark", "origin", "loaded_at"))) {
            for (TableName table : tables) {
                Marks marks = IncrementLog.require(session, table).marks();
                for (Dataflow flow : access.dataflows(session, table, marks)) {
                    Optional<LogEntry> entry = marks.entry(flow);
                    out.write(
                            Arrays.asList(
                                    table.toString(),
                                    flow.toString(),
                                    marks.of(flow),
                                    entry.map(row -> row.get("origin")).orElse(null),
                                    entry.map(row -> row.get("loaded_at")).orElse(null)));
                }
            }
        }
    }

    private void printLog(IncrementLog log) {
        List<String> columns = log.columns().stream().map(Column::name).toList();
        try (ResultWriter out = access.results(invocation, columns)) {
            for (LogEntry entry : log.entries(access.dataflow(), limit)) {
                out.write(columns.stream().map(entry::get).toList());
            }
        }
    }
}
