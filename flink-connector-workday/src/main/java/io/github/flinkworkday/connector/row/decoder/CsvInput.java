package io.github.flinkworkday.connector.row.decoder;

import javax.annotation.Nullable;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * The bytes of a CSV response, watched for two things that its parser does not know: a cut, and a
 * space after each comma.
 */
final class CsvInput extends FilterInputStream {
    private boolean quoted;

    /** Whether a quote here opens a field, or doubles the one before. */
    private boolean mayQuote = true;

    private boolean afterComma;

    /** The header's first comma decides for all. Null until then. */
    @Nullable private Boolean spaced;

    private byte last;

    CsvInput(InputStream in) {
        super(in);
    }

    /** CSV has no closing mark. A last line without a line break is the one hint of a cut. */
    boolean endsWithLineBreak() {
        return last == '\n' || last == '\r';
    }

    boolean endsWithinQuotes() {
        return quoted;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        if (count <= 0) {
            return count;
        }
        if (Boolean.FALSE.equals(spaced)) {
            watchQuotes(buffer, offset, offset + count);
            return count;
        }
        int kept = offset;
        for (int at = offset; at < offset + count; at++) {
            if (keeps(buffer[at])) {
                buffer[kept++] = buffer[at];
            }
        }
        return kept > offset ? kept - offset : read(buffer, offset, length);
    }

    /**
     * With no spaces to drop, the only bytes that matter are quotes, the one before each, and the
     * last.
     */
    private void watchQuotes(byte[] buffer, int start, int end) {
        for (int at = start; at < end; at++) {
            if (buffer[at] == '"') {
                if (at > start && buffer[at - 1] != '"') {
                    keeps(buffer[at - 1]);
                }
                keeps(buffer[at]);
            }
        }
        if (buffer[end - 1] != '"') {
            keeps(buffer[end - 1]);
        }
    }

    private boolean keeps(byte next) {
        last = next;
        if (afterComma) {
            afterComma = false;
            if (spaced == null) {
                spaced = next == ' ';
            }
            if (spaced && next == ' ') {
                return false;
            }
        }
        if (next == '"' && (quoted || mayQuote)) {
            quoted = !quoted;
            mayQuote = true;
        } else if (!quoted) {
            afterComma = next == ',';
            mayQuote = afterComma || endsWithLineBreak();
        }
        return true;
    }
}
