package io.github.flinkworkday.cli.console;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;

import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;

/** RFC 4180 with a header. As in PostgreSQL, NULL is an empty field and empty text is quoted. */
final class CsvResultWriter implements ResultWriter {
    private final PrintWriter out;
    private final CsvWriter csv;
    private final Function<Object, String> spelling;

    CsvResultWriter(PrintWriter out, List<String> columns, Function<Object, String> spelling) {
        this.out = out;
        // With the default comment character, a field that starts with # would be quoted.

        this.csv =
                CsvWriter.builder()
                        .bufferSize(0)
                        .quoteStrategy(QuoteStrategies.EMPTY)
                        .commentCharacter('\0')
                        .lineDelimiter(LineDelimiter.LF)
                        .build(out);
        this.spelling = spelling;
        write(columns);
    }

    @Override
    public void write(List<?> values) {
        csv.writeRecord(
                values.stream()
                        .map(value -> value == null ? null : spelling.apply(value))
                        .toList());
    }

    @Override
    public boolean flush() {
        return !out.checkError();
    }
}
