package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.RunningJobs;

import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Prints the results of one script, one after the other. */
final class ResultPrinter {
    private static final int ROWS_BETWEEN_FLUSHES = 1000;

    private final Console console;
    private final OutputFormat format;
    private boolean printedBefore;

    ResultPrinter(Console console, OutputFormat format) {
        this.console = console;
        this.format = format;
    }

    /**
     * Prints a result that needed no job. One text of several lines, such as a plan, stays as it
     * is.
     */
    void print(TableResult result) {
        List<String> columns = result.getResolvedSchema().getColumnNames();
        List<Row> rows = CollectionUtil.iteratorToList(result.collect());
        if (format == OutputFormat.TABLE
                && columns.size() == 1
                && rows.size() == 1
                && rows.get(0).getField(0) instanceof String text
                && text.contains("\n")) {
            separate();
            console.out().print(text.stripTrailing() + "\n");
            console.out().flush();
            return;
        }
        try (ResultWriter writer = open(columns)) {
            rows.forEach(row -> writer.write(valuesOf(row, false)));
        }
    }

    /**
     * Prints rows as a job delivers them. A streaming result starts with each row's kind of change.
     */
    void printQuery(TableResult result, boolean streaming) {
        List<String> columns = new ArrayList<>(result.getResolvedSchema().getColumnNames());
        if (streaming) {
            columns.add(0, columns.contains("op") ? "$op" : "op");
        }
        CloseableIterator<Row> rows = result.collect();
        // A query that fails before its first row prints nothing, not even a header.
        boolean more = rows.hasNext();
        try (ResultWriter writer = open(columns)) {
            for (long count = 1; more; count++) {
                writer.write(valuesOf(rows.next(), streaming));
                if ((streaming || count % ROWS_BETWEEN_FLUSHES == 0) && !writer.flush()) {
                    result.getJobClient().ifPresent(RunningJobs::cancel);
                    return;
                }
                more = rows.hasNext();
            }
        }
        // Flink's iterator ends in the same way whether its job finished or was cancelled.
        result.getJobClient().ifPresent(job -> job.getJobExecutionResult().join());
    }

    void printSettings(Map<String, String> settings) {
        try (ResultWriter writer = open(List.of("key", "value"))) {
            settings.forEach((key, value) -> writer.write(List.of(key, value)));
        }
    }

    private ResultWriter open(List<String> columns) {
        separate();
        return format.open(console, columns);
    }

    private void separate() {
        if (printedBefore && format != OutputFormat.JSON) {
            console.out().print("\n");
        }
        printedBefore = true;
    }

    private static List<Object> valuesOf(Row row, boolean withKind) {
        List<Object> values = new ArrayList<>();
        if (withKind) {
            values.add(row.getKind().shortString());
        }
        for (int i = 0; i < row.getArity(); i++) {
            values.add(row.getField(i));
        }
        return values;
    }
}
