package io.github.flinkworkday.cli.console;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON object a line. */
final class JsonLinesWriter implements ResultWriter {
    private final PrintWriter out;
    private final List<String> columns;

    JsonLinesWriter(PrintWriter out, List<String> columns) {
        this.out = out;
        this.columns = columns;
    }

    @Override
    public void write(List<?> values) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            fields.put(columns.get(i), values.get(i));
        }
        out.print(ValueText.json(fields) + "\n");
    }

    @Override
    public boolean flush() {
        return !out.checkError();
    }
}
