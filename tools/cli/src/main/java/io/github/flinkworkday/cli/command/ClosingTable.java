package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.log.RowCounts;
import io.github.flinkworkday.pipeline.run.Outcome;

import java.util.Arrays;
import java.util.List;

/** Prints what a run did, a line for each update. */
final class ClosingTable {
    private static final List<String> COLUMNS =
            List.of(
                    "table",
                    "update",
                    "result",
                    "range",
                    "requests",
                    "read",
                    "inserted",
                    "updated",
                    "deleted",
                    "mark_before",
                    "mark_after");

    private ClosingTable() {}

    static void print(List<Outcome> outcomes, OutputFormat format, Console console) {
        try (ResultWriter table = format.open(console, COLUMNS)) {
            for (Outcome outcome : outcomes) {
                RowCounts rows = outcome.rows();
                table.write(
                        Arrays.asList(
                                outcome.table(),
                                outcome.update(),
                                outcome.result().toString(),
                                outcome.range(),
                                outcome.requests(),
                                rows.read(),
                                rows.inserted(),
                                rows.updated(),
                                rows.deleted(),
                                outcome.markBefore(),
                                outcome.markAfter()));
            }
        }
    }
}
