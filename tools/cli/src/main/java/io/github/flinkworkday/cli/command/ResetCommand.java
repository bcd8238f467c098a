package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.pipeline.error.ExitStatus;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

import java.time.ZoneOffset;
import java.util.concurrent.Callable;

@Command(
        name = "reset",
        header = "Make a table's next load start over.",
        description = "Adds a row without a mark to the increment log. No data is removed.",
        footer = "  flink-workday reset fin.journal")
final class ResetCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "TABLE", description = "As schema.name.")
    private String name;

    @Mixin private LogAccess access;

    ResetCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        access.setMark(invocation, name, null, ZoneOffset.UTC);
        return ExitStatus.DONE.code();
    }
}
