package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.Limits;

import java.util.Arrays;

/**
 * The text of one value. Most is ASCII, which needs no check and becomes UTF-8 without a String in
 * between.
 */
final class TextBuffer {
    private char[] chars = new char[256];
    private byte[] ascii = new byte[256];
    private int length;

    void clear() {
        length = 0;
    }

    void append(char[] source, int offset, int count) {
        if (count > Limits.FIELD_LENGTH - length) {
            throw Limits.exceeded();
        }
        if (length + count > chars.length) {
            chars = Arrays.copyOf(chars, Math.max(length + count, 2 * chars.length));
            ascii = new byte[chars.length];
        }
        System.arraycopy(source, offset, chars, length, count);
        length += count;
    }

    void sendTo(Entries.Value value, boolean joined) {
        int allBits = 0;
        for (int at = 0; at < length; at++) {
            allBits |= chars[at];
            ascii[at] = (byte) chars[at];
        }
        if (allBits >= 0x80) {
            value.text(toString(), joined);
        } else if (length > 0) {
            value.text(ascii, 0, length, joined);
        }
    }

    @Override
    public String toString() {
        return new String(chars, 0, length);
    }
}
