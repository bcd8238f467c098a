package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.cli.pipeline.Period;
import io.github.flinkworkday.cli.pipeline.Verification;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.util.concurrent.Callable;

@Command(
        name = "verify",
        header = "Compare the tables of a pipeline file with their reports.",
        description =
                "Lists missing, extra and different rows by key, and exits with 3 if there are any. It changes no table.",
        footer = {
            "  flink-workday verify pipeline.yml",
            "  flink-workday verify pipeline.yml --table journal --from 2025-01-01 --to 2025-01-31 --format csv"
        })
final class VerifyCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin private PipelineOptions pipeline;

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description = "Compare from this day or time. Default: where the first load began.")
    @Nullable
    private String from;

    @Option(
            names = "--to",
            paramLabel = "DATE",
            description = "The last day or time. Default: where a regular update ends.")
    @Nullable
    private String to;

    @Mixin private FormatOption format;
    @Mixin private FlinkOptions flinkOptions;

    VerifyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Period period = pipeline.period(from, to);
        FlinkTarget flink = flinkOptions.target();
        flink.warmUp();
        return new Verification(invocation, flink, period, format.get())
                .verify(pipeline.feeds(invocation, flink, period))
                .code();
    }
}
