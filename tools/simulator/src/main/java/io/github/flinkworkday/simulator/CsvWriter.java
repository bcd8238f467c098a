package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.List;

/** RFC 4180. How Workday flattens a group is not known, so groups are left out. */
final class CsvWriter extends ReportWriter {
    CsvWriter(Layout layout) {
        super(layout, flatColumns(layout));
    }

    private static List<Column> flatColumns(Layout layout) {
        return layout.columns().stream()
                .filter(column -> column.type() != Column.Type.GROUP)
                .toList();
    }

    @Override
    void begin(boolean empty) {
        if (layout.has(Quirk.CSV_BYTE_ORDER_MARK)) {
            buffer.add("\uFEFF");
        }
        if (!empty || !layout.has(Quirk.CSV_EMPTY_WITHOUT_HEADER)) {
            buffer.add(String.join(",", Column.names(flatColumns(layout))));
            endRow();
        }
    }

    @Override
    void end(boolean empty) {}

    @Override
    void beginRow() {}

    @Override
    void endRow() {
        buffer.add(layout.has(Quirk.CSV_LINE_FEEDS) ? "\n" : "\r\n");
    }

    @Override
    boolean writesEmptyFields() {
        return true;
    }

    @Override
    void separator() {
        buffer.add(',');
    }

    @Override
    void field(Column column, @Nullable Object value) {
        if (value == null) {
            return;
        }
        String text = text(value);
        if (needsQuotes(text)) {
            buffer.add('"').add(text.replace("\"", "\"\"")).add('"');
        } else {
            buffer.add(text);
        }
    }

    private static boolean needsQuotes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (",;\"\r\n".indexOf(text.charAt(i)) >= 0) {
                return true;
            }
        }
        return false;
    }
}
