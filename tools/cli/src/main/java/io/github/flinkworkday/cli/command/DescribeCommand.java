package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.pipeline.describe.Describer;
import io.github.flinkworkday.pipeline.describe.Description;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

@Command(
        name = "describe",
        header = "Print a CREATE TABLE or a pipeline file for a report.",
        description =
                "Reads the report's XSD and runs the report as the URL has it, to guess key and cursor."
                        + " Signs in with WORKDAY_USERNAME and WORKDAY_PASSWORD.",
        footer = {
            "  flink-workday describe 'https://HOST/ccx/service/customreport2/TENANT/OWNER/REPORT'",
            "  flink-workday describe \"$URL\" --pipeline > pipeline.yml",
            "  flink-workday describe \"$URL\" --pipeline --key Journal,Line --cursor Posted --start-prompt From"
        })
final class DescribeCommand implements Runnable {
    private final Invocation invocation;

    @Parameters(
            paramLabel = "URL",
            description = "The report's address, as copied from Workday, in quotes.")
    private String url;

    @Option(names = "--pipeline", description = "Print a pipeline file instead of SQL.")
    private boolean asPipeline;

    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            split = ",",
            description = "The columns that identify a row.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--cursor",
            paramLabel = "COLUMN",
            description = "The date column that the prompts filter.")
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
    public void run() {
        Description description =
                new Describer(
                                url,
                                options,
                                new Describer.Hints(key, cursor, startPrompt, endPrompt),
                                invocation.surroundings())
                        .describe();
        invocation
                .console()
                .out()
                .print(asPipeline ? description.asPipeline() : description.asSql());
    }
}
