package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.pipeline.status.DbtSources;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "dbt-sources",
        header = "Print dbt's sources.yml for the tables of a pipeline file.",
        description =
                "Freshness comes from the history of runs, and its limit from the option freshness.",
        footer = "  flink-workday dbt-sources pipeline.yml > models/workday/sources.yml")
final class DbtSourcesCommand implements Runnable {
    private final Invocation invocation;

    @Mixin private FileOptions files;

    DbtSourcesCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void run() {
        invocation
                .console()
                .out()
                .print(DbtSources.of(files.tables(invocation), WarehouseAddress::databaseOf));
    }
}
