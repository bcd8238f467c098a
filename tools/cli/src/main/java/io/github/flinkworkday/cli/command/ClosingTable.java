package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.state.Attempt;

import java.util.ArrayList;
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

    /** Only JSON has these, since they would make a line too wide to read. */
    private static final List<String> DETAILS = List.of("error", "started_at", "duration_ms");

    static void print(List<Outcome> outcomes, OutputFormat format, Console console) {
        List<String> columns = new ArrayList<>(COLUMNS);
        if (format == OutputFormat.JSON) {
            columns.addAll(DETAILS);
        }
        int shown = columns.size();
        boolean setsAside =
                outcomes.stream().anyMatch(outcome -> outcome.table().options().mostBadRows() > 0);
        if (setsAside) {
            columns.add("set_aside");
        }
        boolean countsSuperseded =
                format == OutputFormat.JSON
                        || outcomes.stream().anyMatch(outcome -> outcome.superseded() > 0);
        if (countsSuperseded) {
            columns.add("superseded");
        }
        try (ResultWriter table = format.open(console, columns)) {
            for (Outcome outcome : outcomes) {
                List<Object> values = new ArrayList<>(valuesOf(outcome).subList(0, shown));
                if (setsAside) {
                    values.add(outcome.setAside());
                }
                if (countsSuperseded) {
                    values.add(outcome.superseded());
                }
                table.write(values);
            }
        }
    }

    /** Those of {@link #COLUMNS}, and then those of {@link #DETAILS}. */
    private static List<Object> valuesOf(Outcome outcome) {
        Attempt made = outcome.attempt();
        RowCounts rows = made.rows();
        return Arrays.asList(
                outcome.table().name(),
                made.update(),
                made.result().toString(),
                made.range(),
                made.requests(),
                rows.read(),
                rows.inserted(),
                rows.updated(),
                rows.deleted(),
                made.markBefore(),
                made.markAfter(),
                made.error(),
                made.startedAt(),
                made.duration().toMillis());
    }
}
