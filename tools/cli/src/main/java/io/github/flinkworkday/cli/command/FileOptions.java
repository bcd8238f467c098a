package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A pipeline file, and which of its tables are meant. */
final class FileOptions {
    @Parameters(
            index = "0",
            paramLabel = "FILE",
            description =
                    "A pipeline file, a folder with a databricks.yml, or the URL of a report to take whole.")
    private String source;

    @Mixin private BundleOptions bundle;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only this table, as name or schema.name. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Mixin private WarehouseOption warehouse;

    /** The chosen tables, for a command that asks Workday nothing. */
    List<PipelineTable> tables(Invocation invocation) {
        return chosenAmong(tablesOf(read(invocation), invocation, new Period(null, null, null)));
    }

    PipelineFile read(Invocation invocation) {
        if (!source.matches("(?is)https?://.*")) {
            return PipelineFile.read(
                    invocation.surroundings(),
                    Path.of(source),
                    bundle.target(),
                    bundle.variables());
        } else if (bundle.target() != null || !bundle.variables().isEmpty()) {
            throw ExplainedException.wrongInput(
                    "--target and --var are for a pipeline file, not for a URL.");
        }
        return new PipelineFile(
                invocation.workingDirectory(), List.of(Report.snapshotOf(source)), List.of());
    }

    PipelineTables tablesOf(PipelineFile file, Invocation invocation, Period period) {
        return new PipelineTables(
                file,
                report -> warehouse.destinationOf(report, invocation, file.folder()),
                invocation.surroundings(),
                period);
    }

    List<PipelineTable> chosenAmong(PipelineTables all) {
        return all.named(tables);
    }
}
