package io.github.flinkworkday.connector.row.decoder;

import org.apache.flink.annotation.Internal;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Decodes in short slices. Java's UTF-8 decoder is several times as fast up to the first byte of
 * each call that is not ASCII, so one accent would otherwise slow down a whole buffer.
 */
@Internal
public final class SlicedReader extends Reader {
    private static final int SLICE_BYTES = 256;

    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(1 << 15).limit(0);
    private boolean ended;

    /**
     * @param decoder one that replaces what it cannot decode
     */
    public static Reader of(InputStream in, CharsetDecoder decoder) {
        // Long reads pass straight through. Short ones get a buffer, with room for a surrogate
        // pair.
        return new BufferedReader(new SlicedReader(in, decoder), SLICE_BYTES);
    }

    private SlicedReader(InputStream in, CharsetDecoder decoder) {
        this.in = in;
        this.decoder = decoder;
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
        CharBuffer chars = CharBuffer.wrap(target, offset, length);
        for (decodeInto(chars); chars.position() == offset; decodeInto(chars)) {
            if (ended) {
                return -1;
            }
            bytes.compact();
            int count = in.read(bytes.array(), bytes.position(), bytes.remaining());
            ended = count < 0;
            bytes.position(bytes.position() + Math.max(0, count)).flip();
        }
        return chars.position() - offset;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void decodeInto(CharBuffer chars) {
        int end = bytes.limit();
        CoderResult result;
        do {
            bytes.limit(Math.min(end, bytes.position() + SLICE_BYTES));
            // At the end, all that can be left is the start of one character.
            result = decoder.decode(bytes, chars, ended);
        } while (result.isUnderflow() && bytes.limit() < end);
        bytes.limit(end);
    }
}
