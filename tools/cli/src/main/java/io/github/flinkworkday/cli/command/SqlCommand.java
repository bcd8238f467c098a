package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.cli.sql.Savepoints;
import io.github.flinkworkday.cli.sql.SqlSession;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.TextFiles;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;

import static java.util.Objects.requireNonNull;

@Command(
        name = "sql",
        header = "Run Flink SQL from a file or from the command line.",
        description =
                "Statements run one after the other, in batch mode unless the script sets another."
                        + " The first error stops the script.",
        footer = {
            "  flink-workday sql load.sql",
            "  flink-workday sql -e 'SELECT * FROM fin.journal' --format csv",
            "  flink-workday sql -e 'SHOW TABLES FROM fin' --warehouse iceberg:lake",
            "  flink-workday sql poll.sql --cluster localhost:8081",
            "  flink-workday sql poll.sql --savepoint-dir savepoints"
        })
final class SqlCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "The script, or - for standard input.")
    @Nullable
    private Path file;

    @Option(
            names = {"-e", "--execute"},
            paramLabel = "TEXT",
            description = "Statements to run instead of a file.")
    @Nullable
    private String text;

    @Option(
            names = "--file",
            paramLabel = "PIPELINE",
            description = "Take the warehouse from this pipeline file, as run does.")
    @Nullable
    private Path pipelineFile;

    @Mixin private BundleOptions bundle;
    @Mixin private SavepointOptions savepointOptions;
    @Mixin private WarehouseOption warehouse;
    @Mixin private FormatOption format;
    @Mixin private FlinkOptions flinkOptions;

    SqlCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    private record Script(String name, String text, Path folder) {}

    @Override
    public Integer call() throws IOException {
        Script script = script();
        Address address = address(script);
        FlinkTarget flink = flinkOptions.target();
        Savepoints savepoints = savepointOptions.resolve(invocation, flink, script.folder());
        flink.warmUp();
        try (SqlSession session =
                new SqlSession(flink, invocation.console(), format.get(), savepoints)) {
            if (address.isLake()) {
                session.read(address);
            } else {
                session.use(address);
            }
            session.run(script.name(), script.text());
        }
        return ExitStatus.DONE.code();
    }

    private Address address(Script script) {
        if (pipelineFile == null) {
            return warehouse.resolve(invocation, script.folder());
        }
        PipelineFile pipeline =
                PipelineFile.read(
                        invocation.surroundings(),
                        pipelineFile,
                        bundle.target(),
                        bundle.variables());
        return warehouse.addressIn(pipeline, invocation);
    }

    private Script script() throws IOException {
        Path here = invocation.workingDirectory();
        if (text != null && file == null) {
            return new Script("-e", text, here);
        } else if (text != null || file == null) {
            throw ExplainedException.wrongInput(
                    "Give either a file or -e TEXT, as in: flink-workday sql load.sql");
        } else if (file.toString().equals("-")) {
            return new Script(
                    "Standard input", TextFiles.read(invocation.in(), "Standard input"), here);
        }
        Path path = invocation.resolve(file);
        return new Script(
                file.toString(),
                TextFiles.read(path, file.toString()),
                requireNonNull(path.getParent()));
    }
}
