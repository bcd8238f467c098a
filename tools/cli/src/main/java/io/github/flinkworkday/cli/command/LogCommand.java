package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.LogEntries;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.List;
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
            throw ExplainedException.wrongInput("--limit must be at least 1.");
        }
        Destination destination = access.destination(invocation, name);
        if (name == null) {
            printMarks(destination);
        } else {
            printLog(destination, LogAccess.tableIn(destination, name));
        }
        return ExitStatus.DONE.code();
    }

    private void printMarks(Destination destination) {
        List<TableName> tables = destination.tables();
        try (ResultWriter out =
                access.results(
                        invocation, List.of("table", "dataflow", "mark", "origin", "loaded_at"))) {
            for (TableName table : tables) {
                destination
                        .marks(table, access.dataflow())
                        .forEach(
                                mark ->
                                        out.write(
                                                Arrays.asList(
                                                        table.toString(),
                                                        mark.dataflow.toString(),
                                                        mark.value,
                                                        mark.origin,
                                                        mark.setAt)));
            }
        }
    }

    private void printLog(Destination destination, TableName table) {
        LogEntries history =
                Failures.blamingInput(() -> destination.log(table, access.dataflow(), limit));
        try (ResultWriter out = access.results(invocation, history.columns)) {
            history.entries.forEach(out::write);
        }
    }
}
