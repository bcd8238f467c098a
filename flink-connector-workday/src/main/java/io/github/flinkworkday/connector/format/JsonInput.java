package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.BadDocumentException;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * Reads the punctuation and the scalars of strict JSON, and leaves text in UTF-8. Workday sends
 * every scalar as a string and Flink keeps text as UTF-8, so most values need only be found, and a
 * general parser's tokens would be half of all the work.
 */
final class JsonInput {
    static final int END = -1;

    private static final int BUFFER_BYTES = 1 << 13;
    private static final int MAX_LITERAL_LENGTH = 1000;
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int NAME_TO_TEXT = '"' | ':' << 8 | '"' << 16;
    private static final int TEXT_TO_NAME = '"' | ',' << 8 | '"' << 16;
    private static final int TEXT_TO_END = '"' | '}' << 8;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final Pattern LITERAL =
            Pattern.compile("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

    private final InputStream in;

    /** A zero follows the input, and stops every scan without a check of its own. */
    private final byte[] buffer = new byte[BUFFER_BYTES + Long.BYTES];

    private final Bytes decoded = new Bytes();
    private int position;
    private int limit;
    private boolean ended;
    private long bufferStart;
    private long line = 1;
    private long lineStart;
    private boolean textInBuffer;
    private int textOffset;
    private int textLength;

    JsonInput(InputStream in) {
        this.in = in;
    }

    /** The array that holds the scalar last read, until the next call. */
    byte[] text() {
        return textInBuffer ? buffer : decoded.array();
    }

    int textOffset() {
        return textOffset;
    }

    int textLength() {
        return textLength;
    }

    /** The next byte that is not white space, or {@link #END}. */
    int peek() throws IOException {
        int next = buffer[position];
        return next > ' ' ? next : skipSpace();
    }

    /** Passes the symbol if it comes next. */
    boolean take(char symbol) throws IOException {
        if (peek() != symbol) {
            return false;
        }
        position++;
        return true;
    }

    void expect(char symbol) throws IOException {
        if (!take(symbol)) {
            throw broken();
        }
    }

    /** Reads a string whose opening quote has been taken. */
    void readString() throws IOException {
        int end = endOfPlainText(buffer, position);
        if (buffer[end] == '"') {
            setText(true, position, end - position);
            position = end + 1;
        } else {
            decodeString();
        }
    }

    /**
     * A short cut through an object's members while they have the usual form, {@code "name":"text"}
     * with no space and nothing to decode. It starts after the quote that opens a name.
     *
     * @return true if it passed the object's end; otherwise it stops after such a quote again
     */
    boolean sendPlainMembers(FieldCache names, Entries.Fields fields) {
        byte[] bytes = buffer;
        int name = position;
        while (true) {
            int nameEnd = endOfPlainText(bytes, name);
            if ((Bytes.word(bytes, nameEnd) & 0xFFFFFF) != NAME_TO_TEXT) {
                break;
            }
            int text = nameEnd + 3;
            int textEnd = endOfPlainText(bytes, text);
            int after = (int) Bytes.word(bytes, textEnd) & 0xFFFFFF;
            if (after != TEXT_TO_NAME && (after & 0xFFFF) != TEXT_TO_END) {
                break;
            }
            Entries.Value value = names.field(fields, bytes, name, nameEnd - name);
            if (value != null && textEnd > text) {
                value.text(bytes, text, textEnd - text, true);
            }
            if (after != TEXT_TO_NAME) {
                position = textEnd + 2;
                return true;
            }
            name = textEnd + 3;
        }
        position = name;
        return false;
    }

    /** Reads a number, {@code true} or {@code false} as it is written, and null as no text. */
    void readLiteral() throws IOException {
        decoded.clear();
        for (int next = current(); isInLiteral(next); next = current()) {
            if (decoded.length() == MAX_LITERAL_LENGTH) {
                throw Limits.exceeded();
            }
            decoded.addByte(next);
            position++;
        }
        String literal = new String(decoded.array(), 0, decoded.length(), US_ASCII);
        if (!LITERAL.matcher(literal).matches()) {
            throw broken();
        }
        setText(false, 0, literal.equals("null") ? 0 : decoded.length());
    }

    /** The error for what cannot come next in JSON. */
    BadDocumentException broken() {
        return unexpected("JSON");
    }

    BadDocumentException unexpected(String grammar) {
        return ended
                ? BadDocumentException.cut()
                : BadDocumentException.malformed(
                        grammar, line, bufferStart + position - lineStart + 1);
    }

    private void setText(boolean inBuffer, int offset, int length) {
        textInBuffer = inBuffer;
        textOffset = offset;
        textLength = length;
    }

    /** Finds the next quote, backslash, control character or non-ASCII, eight bytes at a time. */
    private static int endOfPlainText(byte[] bytes, int start) {
        for (int at = start; ; at += Long.BYTES) {
            long word = Bytes.word(bytes, at);
            long special =
                    (word
                                    | (word - ONES * ' ')
                                    | ((word ^ ONES * '"') - ONES)
                                    | ((word ^ ONES * '\\') - ONES))
                            & HIGH_BITS;
            if (special != 0) {
                return at + (Long.numberOfTrailingZeros(special) >>> 3);
            }
        }
    }

    private void decodeString() throws IOException {
        decoded.clear();
        int surplusBytes = 0;
        int afterHighSurrogate = -1;
        char highSurrogate = 0;
        while (true) {
            int end = endOfPlainText(buffer, position);
            decoded.add(buffer, position, end - position);
            position = end;
            if (decoded.length() - surplusBytes > Limits.FIELD_LENGTH) {
                throw Limits.exceeded();
            }
            int next = current();
            if (next < ' ') {
                throw broken();
            }
            position++;
            if (next == '"') {
                setText(false, 0, decoded.length());
                return;
            }
            int codePoint = next == '\\' ? escape() : next < 0x80 ? next : multiByte(next);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                // Half a pair is no character, and becomes what Java's own encoder makes of it.
                char half = (char) codePoint;
                codePoint = '?';
                if (Character.isHighSurrogate(half)) {
                    highSurrogate = half;
                    afterHighSurrogate = decoded.length() + 1;
                } else if (decoded.length() == afterHighSurrogate) {
                    decoded.removeLast();
                    codePoint = Character.toCodePoint(highSurrogate, half);
                }
            }
            surplusBytes += addUtf8(codePoint) - 1;
        }
    }

    private int escape() throws IOException {
        int simple = ESCAPES.indexOf(current());
        if (simple >= 0) {
            position++;
            return ESCAPED.charAt(simple);
        }
        if (current() != 'u') {
            throw broken();
        }
        position++;
        int unit = 0;
        for (int i = 0; i < 4; i++) {
            int digit = Character.digit(current(), 16);
            if (digit < 0) {
                throw broken();
            }
            unit = unit << 4 | digit;
            position++;
        }
        return unit;
    }

    private int multiByte(int lead) throws IOException {
        int length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
        int codePoint = lead & (0x7F >> length);
        if (lead < 0xC0 || lead > 0xF4) {
            throw broken();
        }
        for (int i = 1; i < length; i++) {
            int next = current();
            if ((next & 0xC0) != 0x80) {
                throw broken();
            }
            codePoint = codePoint << 6 | (next & 0x3F);
            position++;
        }
        if (utf8Length(codePoint) != length
                || codePoint > Character.MAX_CODE_POINT
                || (length == 3 && Character.isSurrogate((char) codePoint))) {
            throw broken();
        }
        return codePoint;
    }

    /** Returns how many bytes it took. */
    private int addUtf8(int codePoint) {
        int length = utf8Length(codePoint);
        int shift = 6 * (length - 1);
        decoded.addByte(length == 1 ? codePoint : 0xFF00 >> length | codePoint >> shift);
        for (shift -= 6; shift >= 0; shift -= 6) {
            decoded.addByte(0x80 | (codePoint >> shift & 0x3F));
        }
        return length;
    }

    private static int utf8Length(int codePoint) {
        return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    }

    private static boolean isInLiteral(int next) {
        return Character.isLetterOrDigit(next) || next == '-' || next == '+' || next == '.';
    }

    private int skipSpace() throws IOException {
        for (int next = current(); ; position++, next = current()) {
            if (next == '\n') {
                line++;
                lineStart = bufferStart + position + 1;
            } else if (next != ' ' && next != '\t' && next != '\r') {
                return next;
            }
        }
    }

    private int current() throws IOException {
        while (position == limit && !ended) {
            bufferStart += limit;
            position = 0;
            int count = in.read(buffer, 0, BUFFER_BYTES);
            ended = count < 0;
            limit = Math.max(0, count);
            buffer[limit] = 0;
        }
        return ended ? END : buffer[position] & 0xFF;
    }
}
