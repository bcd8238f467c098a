package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.demo.Demo;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.util.FileUtils;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

@Command(
        name = "demo",
        header = "Show the whole story against a simulated tenant, checked at each step.",
        description =
                "A polling job keeps a DuckDB table equal to a payroll journal and is rewound by a savepoint. Then incremental loads carry a late correction and a delete to an aggregate, and a nightly run finds an old row that was deleted.",
        footer = {
            "  flink-workday demo",
            "  flink-workday demo --keep demo && flink-workday log --warehouse demo/warehouse.duckdb"
        })
final class DemoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--keep",
            paramLabel = "FOLDER",
            description = "Leave the warehouse and the SQL in this new folder.")
    @Nullable
    private Path keep;

    DemoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws Exception {
        if (keep != null && Files.exists(invocation.resolve(keep))) {
            throw ExplainedException.wrongInput(
                    keep
                            + " exists. Give --keep a new folder, so that nothing of yours is overwritten.");
        }
        Path folder =
                keep != null
                        ? Files.createDirectories(invocation.resolve(keep))
                        : Files.createTempDirectory("flink-workday-demo-");
        try {
            Demo.run(
                    invocation.console(),
                    folder,
                    arguments -> FlinkWorkdayCommand.execute(invocation, arguments));
        } finally {
            if (keep == null) {
                FileUtils.deleteDirectoryQuietly(folder.toFile());
            }
        }
        return ExitStatus.DONE.code();
    }
}
