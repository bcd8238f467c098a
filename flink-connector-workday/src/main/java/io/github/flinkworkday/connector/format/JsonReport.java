package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.BadDocumentException;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Reads {@code format=json}. */
final class JsonReport {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final Entries.Fields SKIPPED = name -> null;
    private static final int ENTRY_DEPTH = 3;

    private final JsonInput json;
    private final FieldCache names = new FieldCache();
    private boolean sawEntries;

    private JsonReport(JsonInput json) {
        this.json = json;
    }

    static void read(InputStream body, Entries entries) throws IOException {
        new JsonReport(new JsonInput(withoutByteOrderMark(body))).document(entries);
    }

    static InputStream withoutByteOrderMark(InputStream body) throws IOException {
        PushbackInputStream in = new PushbackInputStream(body, BYTE_ORDER_MARK.length);
        byte[] start = in.readNBytes(BYTE_ORDER_MARK.length);
        if (!Arrays.equals(start, BYTE_ORDER_MARK)) {
            in.unread(start);
        }
        return in;
    }

    private void document(Entries entries) throws IOException {
        try {
            json.expect('{');
            if (!json.take('}')) {
                do {
                    member(entries);
                } while (json.take(','));
                json.expect('}');
                if (!sawEntries) {
                    throw foreign();
                }
            }
            if (json.peek() != JsonInput.END) {
                throw json.unexpected("report JSON");
            }
        } catch (BadDocumentException e) {
            throw sawEntries ? e : foreign();
        }
    }

    private void member(Entries entries) throws IOException {
        json.expect('"');
        json.readString();
        String name = new String(json.text(), json.textOffset(), json.textLength(), UTF_8);
        json.expect(':');
        if (name.equals("Report_Entry") && json.take('[')) {
            sawEntries = true;
            entries(entries);
        } else {
            value(null, false, 1);
        }
    }

    private void entries(Entries entries) throws IOException {
        if (json.take(']')) {
            return;
        }
        do {
            if (!json.take('{')) {
                throw json.unexpected("report JSON");
            }
            fields(entries.beginEntry(), ENTRY_DEPTH);
            entries.endEntry();
        } while (json.take(','));
        json.expect(']');
    }

    private void fields(Entries.Fields fields, int depth) throws IOException {
        if (json.take('}')) {
            return;
        }
        do {
            json.expect('"');
            if (json.sendPlainMembers(names, fields)) {
                return;
            }
            json.readString();
            Entries.Value value =
                    names.field(fields, json.text(), json.textOffset(), json.textLength());
            json.expect(':');
            value(value, true, depth);
        } while (json.take(','));
        json.expect('}');
    }

    private void value(@Nullable Entries.Value value, boolean joined, int depth)
            throws IOException {
        if (json.take('{')) {
            fields(value == null ? SKIPPED : value.beginGroup(), below(depth));
            if (value != null) {
                value.endGroup();
            }
        } else if (json.take('[')) {
            elements(value, below(depth));
        } else if (json.take('"')) {
            json.readString();
            sendText(value, joined);
        } else {
            json.readLiteral();
            sendText(value, joined);
        }
    }

    private void elements(@Nullable Entries.Value value, int depth) throws IOException {
        if (json.take(']')) {
            return;
        }
        do {
            value(value, false, depth);
        } while (json.take(','));
        json.expect(']');
    }

    private void sendText(@Nullable Entries.Value value, boolean joined) {
        if (value != null && json.textLength() > 0) {
            value.text(json.text(), json.textOffset(), json.textLength(), joined);
        }
    }

    private static int below(int depth) {
        if (depth == Limits.DEPTH) {
            throw Limits.exceeded();
        }
        return depth + 1;
    }

    private static BadDocumentException foreign() {
        return BadDocumentException.foreign("a report in JSON");
    }
}
