package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Workday's JSON: one line, every scalar a string, no key for an empty field. */
class JsonWriter extends ReportWriter {
    private static final String[] ESCAPES = new String[128];

    static {
        for (int control = 0; control < ' '; control++) {
            ESCAPES[control] = String.format(Locale.ROOT, "\\u%04x", control);
        }
        ESCAPES['\n'] = "\\n";
        ESCAPES['\r'] = "\\r";
        ESCAPES['\t'] = "\\t";
        ESCAPES['"'] = "\\\"";
        ESCAPES['\\'] = "\\\\";
    }

    private final boolean writesEmptyFields;
    private final boolean bareValues;

    JsonWriter(Layout layout) {
        super(layout, keyOrder(layout));
        writesEmptyFields =
                layout.has(Quirk.EMPTY_FIELDS_AS_EMPTY_TEXT)
                        || layout.has(Quirk.EMPTY_FIELDS_AS_NULL);
        bareValues = layout.has(Quirk.BARE_JSON_VALUES);
    }

    private static List<Column> keyOrder(Layout layout) {
        List<Column> columns = new ArrayList<>(layout.columns());
        if (layout.has(Quirk.SHUFFLED_KEYS)) {
            Collections.shuffle(columns, new Random(Column.names(columns).hashCode()));
        }
        return columns;
    }

    @Override
    void begin(boolean empty) {
        buffer.add(isBare(empty) ? "{" : "{\"Report_Entry\":[");
    }

    @Override
    void end(boolean empty) {
        buffer.add(isBare(empty) ? "}" : "]}");
    }

    private boolean isBare(boolean empty) {
        return empty && layout.has(Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT);
    }

    @Override
    void beginRow() {
        if (rowsWritten() > 0) {
            separator();
        }
        buffer.add('{');
    }

    @Override
    void endRow() {
        buffer.add('}');
    }

    @Override
    boolean writesEmptyFields() {
        return writesEmptyFields;
    }

    @Override
    void separator() {
        buffer.add(',');
    }

    @Override
    void field(Column column, @Nullable Object value) {
        buffer.add(column.jsonKey);
        if (value == null) {
            buffer.add(layout.has(Quirk.EMPTY_FIELDS_AS_NULL) ? "null" : "\"\"");
        } else if (value instanceof Raw raw && !raw.quoted()) {
            buffer.add(raw.content());
        } else if (column.type() == Column.Type.GROUP && value instanceof List<?> members) {
            group(column, members);
        } else if (bareValues && value instanceof Boolean) {
            buffer.add(value.toString());
        } else if (bareValues && (value instanceof Number || value instanceof Money)) {
            buffer.add(text(value));
        } else {
            quoted(text(value));
        }
    }

    final void quoted(String text) {
        buffer.add('"').add(text, ESCAPES, JsonWriter::escape).add('"');
    }

    private void group(Column group, List<?> members) {
        if (members.size() == 1 && layout.has(Quirk.LONE_GROUP_AS_OBJECT)) {
            member(group, (ReportRow) members.get(0));
            return;
        }
        buffer.add('[');
        for (int i = 0; i < members.size(); i++) {
            if (i > 0) {
                separator();
            }
            member(group, (ReportRow) members.get(i));
        }
        buffer.add(']');
    }

    private void member(Column group, ReportRow member) {
        buffer.add('{');
        boolean first = true;
        for (Column column : group.members()) {
            Object value = member.get(column.name());
            if (value != null || writesEmptyFields) {
                if (!first) {
                    separator();
                }
                first = false;
                field(column, value);
            }
        }
        buffer.add('}');
    }

    private static byte[] escape(int half) {
        return ("\\u" + Integer.toHexString(half)).getBytes(UTF_8);
    }
}
