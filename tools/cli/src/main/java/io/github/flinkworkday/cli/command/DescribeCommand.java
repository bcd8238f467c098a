package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.pipeline.describe.CreateTable;
import io.github.flinkworkday.pipeline.describe.Describer;
import io.github.flinkworkday.pipeline.describe.Description;
import io.github.flinkworkday.pipeline.describe.Descriptions;
import io.github.flinkworkday.pipeline.describe.GrowingFile;
import io.github.flinkworkday.pipeline.describe.StarterFile;
import io.github.flinkworkday.pipeline.error.Wording;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

import static java.util.stream.Collectors.joining;

@Command(
        name = "describe",
        header = "Print a CREATE TABLE or a pipeline file for a report or a query.",
        description =
                "Reads the report's XSD and runs the report as the URL has it, then for single days to find the cursor."
                        + " Signs in with WORKDAY_USERNAME and WORKDAY_PASSWORD."
                        + " An address of WQL needs OAuth options; alone, it lists the data sources.",
        footer = {
            "  flink-workday describe 'https://HOST/ccx/service/customreport2/TENANT/OWNER/REPORT'",
            "  flink-workday describe \"$URL\" \"$OTHER_URL\" --pipeline > pipeline.yml",
            "  flink-workday describe \"$URL\" --append pipeline.yml",
            "  flink-workday describe \"$URL\" --pipeline --key Journal,Line --cursor Posted --start-prompt From",
            "  flink-workday describe 'https://HOST/ccx/api/wql/v1/TENANT' --source allWorkers --option oauth.client-id=..."
        })
final class DescribeCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(
            arity = "1..*",
            paramLabel = "URL",
            description =
                    "The report's address, as copied from Workday, in quotes. There may be several.")
    private List<String> urls;

    @Option(
            names = "--append",
            paramLabel = "FILE",
            description =
                    "Add the reports to this pipeline file, signing in as its last report does. Its lines stay as they are.")
    @Nullable
    private Path append;

    @Mixin private BundleOptions bundle;

    @Option(names = "--pipeline", description = "Print a pipeline file instead of SQL.")
    private boolean asPipeline;

    @Option(
            names = "--source",
            paramLabel = "ALIAS",
            description = "At an address of WQL, the data source to write a query for.")
    @Nullable
    private String source;

    @Option(
            names = "--query",
            paramLabel = "WQL",
            description = "At an address of WQL, the query to describe.")
    @Nullable
    private String query;

    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            split = ",",
            description = "The columns that identify a row. Without them the table has no key.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--cursor",
            paramLabel = "COLUMN",
            description = "The date column that the prompts filter, or that bounds a query.")
    @Nullable
    private String cursor;

    @Option(
            names = "--start-prompt",
            paramLabel = "ALIAS",
            description = "The prompt for the first day.")
    @Nullable
    private String startPrompt;

    @Option(
            names = "--end-prompt",
            paramLabel = "ALIAS",
            description = "The prompt for the last day.")
    @Nullable
    private String endPrompt;

    @Option(
            names = "--option",
            paramLabel = "KEY=VALUE",
            description = "A connector option, such as oauth.client-id or http.proxy.")
    private Map<String, String> options = new LinkedHashMap<>();

    DescribeCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        GrowingFile file =
                append == null
                        ? null
                        : new GrowingFile(
                                append,
                                invocation.surroundings(),
                                bundle.target(),
                                bundle.variables());
        if (query != null) {
            options.put(Describer.QUERY, query);
        }
        Descriptions all =
                new Descriptions(
                        options,
                        new Describer.Hints(key, cursor, startPrompt, endPrompt),
                        invocation.surroundings(),
                        file);
        all.describe(urls, source, invocation.console()::say, invocation.console()::error);
        if (!all.described().isEmpty()) {
            deliver(all.described(), file);
        } else if (!all.dataSources().isEmpty()) {
            list(all.dataSources());
        }
        return all.status().code();
    }

    private void list(Map<String, String> dataSources) {
        try (ResultWriter out =
                OutputFormat.TABLE.open(invocation.console(), List.of("data_source", "name"))) {
            dataSources.forEach((alias, label) -> out.write(List.of(alias, label)));
        }
    }

    private void deliver(List<Description> reports, @Nullable GrowingFile file) throws IOException {
        if (file != null) {
            file.add(reports);
            invocation
                    .console()
                    .say(
                            "Added %s to %s."
                                    .formatted(Wording.count(reports.size(), "report"), append));
        } else {
            invocation
                    .console()
                    .out()
                    .print(
                            asPipeline
                                    ? StarterFile.of(reports)
                                    : reports.stream().map(CreateTable::of).collect(joining("\n")));
        }
    }
}
