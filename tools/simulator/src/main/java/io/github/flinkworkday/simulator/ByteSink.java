package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.IntFunction;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A growing buffer of UTF-8, emptied between rows. */
final class ByteSink {
    private static final int DRAIN_AT = 32 * 1024;

    private byte[] bytes = new byte[4096];
    private int size;
    private long drained;

    ByteSink add(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
        return this;
    }

    ByteSink add(String text) {
        return add(text.getBytes(UTF_8));
    }

    ByteSink add(byte[] more) {
        reserve(more.length);
        System.arraycopy(more, 0, bytes, size, more.length);
        size += more.length;
        return this;
    }

    /**
     * Adds text, replacing each ASCII character that has an entry in {@code escapes}.
     *
     * @param half gives the bytes for half a surrogate pair
     */
    ByteSink add(String text, String[] escapes, IntFunction<byte[]> half) {
        byte[] encoded = text.getBytes(UTF_8);
        boolean clean = true;
        for (int i = 0; clean && i < encoded.length; i++) {
            // Java encodes half a pair as a question mark.
            clean = encoded[i] < 0 || (escapes[encoded[i]] == null && encoded[i] != '?');
        }
        if (clean) {
            return add(encoded);
        }
        for (int at = 0; at < text.length(); ) {
            int next = text.codePointAt(at);
            at += Character.charCount(next);
            if (next >= escapes.length) {
                add(
                        Character.getType(next) == Character.SURROGATE
                                ? half.apply(next)
                                : Character.toString(next).getBytes(UTF_8));
            } else if (escapes[next] != null) {
                add(escapes[next]);
            } else {
                add((char) next);
            }
        }
        return this;
    }

    int position() {
        return size;
    }

    byte[] copyFrom(int position) {
        return Arrays.copyOfRange(bytes, position, size);
    }

    long total() {
        return drained + size;
    }

    void drainIfFull(OutputStream out) throws IOException {
        if (size >= DRAIN_AT) {
            drain(out);
        }
    }

    void drain(OutputStream out) throws IOException {
        out.write(bytes, 0, size);
        drained += size;
        size = 0;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + more));
        }
    }
}
