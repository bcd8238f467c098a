package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.ConsoleListener;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.check.Checkup;
import io.github.flinkworkday.pipeline.check.Finding;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.settings.Period;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

@Command(
        name = "check",
        header = "Try a pipeline file's sign-in, prompts, keys and rights. Writes nothing.",
        description =
                "Runs each report a few times over recent days, or a snapshot once. Warnings leave the exit status at 0.",
        footer = "  flink-workday check pipeline.yml --target prod")
final class CheckCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin private PipelineOptions pipeline;
    @Mixin private FormatOption format;

    CheckCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Period period = pipeline.period(null, null, Map.of());
        FlinkTarget flink = FlinkTarget.embedded(Map.of());
        Host host =
                new Host(
                        invocation.surroundings().clock(),
                        flink,
                        new ConsoleListener(
                                invocation.console(), invocation.surroundings().clock(), false));
        List<Finding> findings =
                Checkup.of(pipeline.tables(invocation, flink, period), period, host);
        if (format.get() == OutputFormat.TABLE) {
            FindingsReport.print(findings, invocation.console());
        } else {
            list(findings);
        }
        return findings.stream()
                .map(Finding::status)
                .reduce(ExitStatus.DONE, ExitStatus::and)
                .code();
    }

    private void list(List<Finding> findings) {
        List<String> columns = List.of("table", "check", "result", "detail");
        try (ResultWriter table = format.get().open(invocation.console(), columns)) {
            for (Finding finding : findings) {
                table.write(
                        List.of(
                                finding.table(),
                                finding.check(),
                                finding.result(),
                                finding.detail()));
            }
        }
    }
}
