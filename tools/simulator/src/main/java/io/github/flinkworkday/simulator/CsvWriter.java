package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.List;

/** RFC 4180. How Workday flattens a group is not known, so groups are left out. */
final class CsvWriter extends ReportWriter {
    private static final String[] ESCAPES = new String[128];

    static {
        ESCAPES['"'] = "\"\"";
    }

    private final boolean spaced;

    CsvWriter(Layout layout) {
        super(layout, flatColumns(layout));
        spaced = layout.has(Quirk.CSV_SPACE_AFTER_COMMA);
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
            String header =
                    String.join(
                            spaced ? ", " : ",",
                            Column.names(flatColumns(layout)).stream()
                                    .map(
                                            name ->
                                                    layout.has(Quirk.CSV_LABELS)
                                                            ? name.replace('_', ' ')
                                                            : name)
                                    .toList());
            buffer.add(header);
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
        if (spaced) {
            buffer.add(' ');
        }
    }

    @Override
    void field(Column column, @Nullable Object value) {
        if (value == null) {
            return;
        }
        String text = text(value);
        if (needsQuotes(text)) {
            buffer.add('"').add(text, ESCAPES, CsvWriter::threeBytes).add('"');
        } else {
            buffer.add(text, ESCAPES, CsvWriter::threeBytes);
        }
    }

    /** What UTF-8 would make of half a pair, if it allowed one. */
    private static byte[] threeBytes(int half) {
        return new byte[] {
            (byte) (0xE0 | half >> 12),
            (byte) (0x80 | (half >> 6 & 0x3F)),
            (byte) (0x80 | (half & 0x3F))
        };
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
