package io.github.flinkworkday.cli.console;

import javax.annotation.Nullable;

import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/** RFC 4180 with a header. As in PostgreSQL, NULL is an empty field and empty text is quoted. */
final class CsvWriter implements ResultWriter {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]|\\A\\z");

    private final PrintWriter out;

    CsvWriter(PrintWriter out, List<String> columns) {
        this.out = out;
        write(columns);
    }

    @Override
    public void write(List<?> values) {
        out.print(values.stream().map(CsvWriter::field).collect(joining(",", "", "\n")));
    }

    @Override
    public boolean flush() {
        return !out.checkError();
    }

    private static String field(@Nullable Object value) {
        if (value == null) {
            return "";
        }
        String text = Values.text(value);
        return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }
}
