package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.cli.sql.SqlSession;
import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.catalog.Deployment;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.TextFiles;

import org.apache.flink.util.FileUtils;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

import static java.util.Objects.requireNonNull;

@Command(
        name = "deploy",
        header = "Make the warehouse match a file of CREATE statements.",
        description =
                "Creates, alters and replaces, in one transaction. Data and marks stay, and nothing is dropped unasked.",
        footer = {"  flink-workday deploy mart.sql --dry-run", "  flink-workday deploy mart.sql"})
final class DeployCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "FILE", description = "The statements, in Flink SQL.")
    private Path file = Path.of("");

    @Option(names = "--dry-run", description = "Print the plan, and change nothing.")
    private boolean dryRun;

    @Option(names = "--allow-drops", description = "Drop the columns that the file no longer has.")
    private boolean allowDrops;

    @Mixin private WarehouseOption warehouse;
    @Mixin private FormatOption format;

    DeployCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        Path path = invocation.resolve(file);
        String script = TextFiles.read(path, file.toString());
        Address address = warehouse.resolve(invocation, requireNonNull(path.getParent()));
        Optional<Path> newFile =
                Failures.blamingInput(
                                () ->
                                        WarehouseAddress.fileOf(
                                                Secrets.resolveWithin(
                                                        WarehouseAddress.urlOf(address))))
                        .filter(Files::notExists);
        print(newFile.isPresent() ? deployAside(newFile.get(), script) : deploy(address, script));
        return ExitStatus.DONE.code();
    }

    /** Opening a DuckDB file creates it, which neither a dry run nor a wrong script may do. */
    private List<Deployment.Step> deployAside(Path newFile, String script) throws IOException {
        Path folder = Files.createTempDirectory("flink-workday-deploy-");
        try {
            List<Deployment.Step> steps =
                    deploy(new Address("new.duckdb", folder, null, null), script);
            if (!dryRun) {
                Files.move(folder.resolve("new.duckdb"), newFile);
            }
            return steps;
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    private List<Deployment.Step> deploy(Address address, String script) throws IOException {
        try (SqlSession session =
                new SqlSession(
                        FlinkTarget.embedded(Map.of()), invocation.console(), format.get())) {
            session.use(address);
            return Failures.blamingInput(
                    () -> session.deploy(file.toString(), script, dryRun, allowDrops));
        }
    }

    private void print(List<Deployment.Step> steps) {
        Console console = invocation.console();
        if (steps.isEmpty()) {
            console.say("The warehouse already matches " + file + ".");
            return;
        }
        try (ResultWriter out = format.get().open(console, List.of("object", "action"))) {
            steps.forEach(step -> out.write(List.of(step.object, step.action)));
        }
        if (dryRun) {
            console.say("This was a dry run: nothing was changed.");
        }
    }
}
