package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.check.Checkup;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.read.Accounts;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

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
        Period period = pipeline.period(null, null);
        FlinkTarget flink = FlinkTarget.embedded(Map.of());
        List<PipelineTable> feeds = pipeline.tables(invocation, flink, period);
        Accounts accounts = new Accounts();
        ExitStatus status = ExitStatus.DONE;
        try (ResultWriter table =
                format.get()
                        .open(
                                invocation.console(),
                                List.of("table", "check", "result", "detail"))) {
            for (PipelineTable feed : feeds) {
                for (Checkup.Finding finding :
                        new Checkup(feed, accounts, period, PipelineOptions.host(invocation, flink))
                                .run()) {
                    table.write(
                            List.of(
                                    feed.name(),
                                    finding.check(),
                                    finding.result(),
                                    finding.detail()));
                    status = status.and(finding.status());
                }
                if (status == ExitStatus.INTERRUPTED) {
                    break;
                }
            }
        }
        return status.code();
    }
}
