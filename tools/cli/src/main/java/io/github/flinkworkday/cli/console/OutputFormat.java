package io.github.flinkworkday.cli.console;

import java.util.List;
import java.util.Locale;

/** How results are printed. */
public enum OutputFormat {
    TABLE,
    CSV,
    EXCEL,
    JSON;

    /** Starts a result with the given columns. */
    public ResultWriter open(Console console, List<String> columns) {
        console.status(List.of());
        return switch (this) {
            case TABLE -> new AlignedResultWriter(console.out(), columns);
            case CSV -> new CsvResultWriter(console.out(), columns, ValueText::text);
            case EXCEL ->
                    new CsvResultWriter(
                            console.out().append(SpreadsheetCells.BYTE_ORDER_MARK),
                            columns,
                            SpreadsheetCells::of);
            case JSON -> new JsonLinesWriter(console.out(), columns);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
