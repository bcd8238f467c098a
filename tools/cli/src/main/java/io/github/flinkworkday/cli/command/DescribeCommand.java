package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.pipeline.describe.CreateTable;
import io.github.flinkworkday.pipeline.describe.Describer;
import io.github.flinkworkday.pipeline.describe.Description;
import io.github.flinkworkday.pipeline.describe.GrowingFile;
import io.github.flinkworkday.pipeline.describe.StarterFile;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.ReportNames;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

import static java.util.stream.Collectors.joining;

@Command(
        name = "describe",
        header = "Print a CREATE TABLE or a pipeline file for a report.",
        description =
                "Reads the report's XSD and runs the report as the URL has it, then for single days to find the cursor."
                        + " Signs in with WORKDAY_USERNAME and WORKDAY_PASSWORD.",
        footer = {
            "  flink-workday describe 'https://HOST/ccx/service/customreport2/TENANT/OWNER/REPORT'",
            "  flink-workday describe \"$URL\" \"$OTHER_URL\" --pipeline > pipeline.yml",
            "  flink-workday describe \"$URL\" --append pipeline.yml",
            "  flink-workday describe \"$URL\" --pipeline --key Journal,Line --cursor Posted --start-prompt From"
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
            names = "--key",
            paramLabel = "COLUMN",
            split = ",",
            description = "The columns that identify a row. Without them the table has no key.")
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
    public Integer call() throws IOException {
        if (urls.size() > 1 && (!key.isEmpty() || cursor != null)) {
            throw ExplainedException.wrongInput(
                    "--key and --cursor name one report's columns. Describe that URL alone, with --append.");
        }
        GrowingFile file =
                append == null
                        ? null
                        : new GrowingFile(
                                append,
                                invocation.surroundings(),
                                bundle.target(),
                                bundle.variables());
        Map<String, String> all = new LinkedHashMap<>(file == null ? Map.of() : file.access());
        all.putAll(options);
        List<Description> reports = new ArrayList<>();
        ExitStatus status = ExitStatus.DONE;
        for (String url : new LinkedHashSet<>(urls)) {
            Optional<String> table = file == null ? Optional.empty() : file.tableOf(url);
            if (table.isPresent()) {
                invocation
                        .console()
                        .say("%s has that URL already, for %s.".formatted(append, table.get()));
                continue;
            }
            try {
                reports.add(
                        new Describer(
                                        url,
                                        all,
                                        new Describer.Hints(key, cursor, startPrompt, endPrompt),
                                        invocation.surroundings())
                                .describe());
            } catch (RuntimeException e) {
                ExplainedException failure = Remedies.explain(e, /* fullRefreshAdvice= */ () -> "");
                invocation
                        .console()
                        .error(
                                ReportNames.of(url)
                                        + ": "
                                        + failure.getMessage().replace("source_url", "the URL"));
                status = status.and(failure.status());
                if (!concernsOneReport(failure)) {
                    break;
                }
            }
        }
        if (!reports.isEmpty()) {
            deliver(reports, file);
        }
        return status.code();
    }

    /**
     * After any other failure the rest would fail too, and a wrong password would lock the account.
     */
    private static boolean concernsOneReport(ExplainedException failure) {
        return failure.status() == ExitStatus.NEEDS_A_PERSON
                && Failures.find(failure, WorkdayException.class)
                        .filter(cause -> cause.getKind() == WorkdayException.Kind.SIGN_IN)
                        .isEmpty();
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
