package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.pipeline.error.ExitStatus;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import java.time.ZoneId;
import java.util.concurrent.Callable;

@Command(
        name = "rewind",
        header = "Set a table's mark, backwards or forwards.",
        description =
                "Adds a row to the increment log. The table itself changes with the next load.",
        footer = {
            "  flink-workday rewind fin.journal 2025-03-01",
            "  flink-workday rewind fact_sales 1000 --dataflow sales.web"
        })
final class RewindCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "TABLE", description = "As schema.name.")
    private String name;

    @Parameters(
            index = "1",
            paramLabel = "VALUE",
            description = "The new mark, in the cursor's type.")
    private String value;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description =
                    "For an instant that is given without an offset. Default: this machine's.")
    private ZoneId zone = ZoneId.systemDefault();

    @Mixin private LogAccess access;

    RewindCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        access.setMark(invocation, name, value, zone);
        return ExitStatus.DONE.code();
    }
}
