package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.catalog.DownstreamLoads;
import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.erase.Erasure;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

@Command(
        name = "erase",
        header =
                "Erase a person from the tables of a pipeline file, for good. Asks Workday nothing.",
        description =
                "Deletes every row that has one of the values in one of the columns, with its versions and copies, takes the bytes off the disk, and keeps later runs from loading the person again. It needs hash-secret. After a failure, run it again.",
        footer = {
            "  flink-workday erase pipeline.yml --column Employee_ID --value 21001 --dry-run",
            "  flink-workday erase pipeline.yml --column Employee_ID --value '$${file:people.txt}'"
        })
final class EraseCommand implements Callable<Integer> {
    private static final String CATALOG = "warehouse";

    private final Invocation invocation;

    @Mixin private FileOptions files;

    @Option(
            names = "--column",
            paramLabel = "NAME",
            required = true,
            description = "A column that identifies the person, or its field. May be repeated.")
    private List<String> columns = new ArrayList<>();

    @Option(
            names = "--value",
            paramLabel = "VALUE",
            required = true,
            description =
                    "The person's id. $${file:PATH} and $${env:NAME} keep it out of the shell's history, and give one id for each line. May be repeated.")
    private List<String> values = new ArrayList<>();

    @Option(
            names = "--pass-over",
            paramLabel = "TABLE",
            description =
                    "A table that loads fill, has none of the columns, and holds nothing of the person. May be repeated.")
    private List<String> passedOver = new ArrayList<>();

    @Option(names = "--dry-run", description = "Count the rows, and change nothing.")
    private boolean dryRun;

    @Mixin private FormatOption format;

    EraseCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        List<String> ids =
                Failures.blamingInput(
                        () -> values.stream().flatMap(EraseCommand::resolve).toList());
        Erasure erasure =
                new Erasure(
                        columns,
                        ids,
                        EraseCommand::downstreamOf,
                        invocation.surroundings().clock());
        List<PipelineTable> tables = files.tables(invocation);
        Erasure.Report report = dryRun ? erasure.count(tables) : erasure.erase(tables);
        try (ResultWriter out =
                format.get()
                        .open(
                                invocation.console(),
                                List.of("table", "columns", "rows", "tracked_changes"))) {
            for (Erasure.Count count : report.counts()) {
                out.write(
                        List.of(
                                count.table(),
                                String.join(", ", count.columns()),
                                count.rows(),
                                count.trackedChanges()));
            }
        }
        report.outOfReach().forEach(place -> invocation.console().say("Out of reach: " + place));
        List<String> doubtful =
                report.unsearched().stream()
                        .filter(table -> passedOver.stream().noneMatch(table::equalsIgnoreCase))
                        .toList();
        if (!doubtful.isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "The person may still be in %s, which got rows from these tables and has no such column. %s Name its own column with another --column. If it has none, as a sum has none, run its load and erase again with --pass-over %s."
                            .formatted(
                                    String.join(", ", doubtful),
                                    dryRun ? "Nothing was changed." : "All else is erased.",
                                    doubtful.get(0)));
        }
        invocation.console().say(conclusion(report));
        return ExitStatus.DONE.code();
    }

    private String conclusion(Erasure.Report report) {
        boolean foundNone = report.counts().stream().allMatch(count -> count.rows() == 0);
        return (foundNone ? "No row has such a value; letter case and leading zeros count. " : "")
                + (dryRun
                        ? "Nothing was changed."
                        : "The bytes are off the disk, and later runs pass the person over.");
    }

    private static Stream<String> resolve(String value) {
        return Secrets.isReference(value)
                ? Secrets.resolve(value).lines().filter(line -> !line.isBlank())
                : Stream.of(value);
    }

    private static List<TableName> downstreamOf(Destination destination, TableName table) {
        return destination instanceof WarehouseDestination loaded
                ? DownstreamLoads.of(loaded.warehouse(), CATALOG, table)
                : List.of();
    }
}
