package io.github.flinkworkday.connector.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Jackson's parser, able to hand over a string as the bytes that it read. Workday sends every
 * scalar as a string and Flink keeps text as UTF-8, so decoding to chars and back would be most of
 * the work.
 */
final class SlicingJsonParser extends UTF8StreamJsonParser {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final JsonFactory FACTORY = new Factory();

    private SlicingJsonParser(
            IOContext context, int features, InputStream in, ByteQuadsCanonicalizer names) {
        super(context, features, in, null, names, new byte[BUFFER_BYTES], 0, 0, 0, false);
    }

    static SlicingJsonParser over(InputStream in) throws IOException {
        return (SlicingJsonParser) FACTORY.createParser(in);
    }

    /** Hands the current scalar to a value. */
    void sendText(Entries.Value value, boolean joined) throws IOException {
        if (_currToken == JsonToken.VALUE_STRING && _tokenIncomplete) {
            int start = _inputPtr;
            int quote = endOfPlainText(_inputBuffer, start, _inputEnd);
            if (quote >= 0) {
                _inputPtr = quote + 1;
                _tokenIncomplete = false;
                if (quote > start) {
                    value.text(_inputBuffer, start, quote - start, joined);
                }
                return;
            }
        }
        value.text(getText(), joined);
    }

    /**
     * Finds the closing quote, eight bytes at a time, unless an escape or non-ASCII comes first.
     */
    private static int endOfPlainText(byte[] buffer, int start, int end) {
        for (int at = start; at + Long.BYTES <= end; at += Long.BYTES) {
            long word = (long) WORDS.get(buffer, at);
            long special =
                    (word
                                    | (word - ONES * ' ')
                                    | ((word ^ ONES * '"') - ONES)
                                    | ((word ^ ONES * '\\') - ONES))
                            & HIGH_BITS;
            if (special != 0) {
                int found = at + (Long.numberOfTrailingZeros(special) >>> 3);
                return buffer[found] == '"' ? found : -1;
            }
        }
        return -1;
    }

    private static final class Factory extends JsonFactory {
        private static final long serialVersionUID = 1L;

        Factory() {
            super(
                    new JsonFactoryBuilder()
                            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                            .streamReadConstraints(
                                    StreamReadConstraints.builder()
                                            .maxStringLength(Limits.FIELD_LENGTH)
                                            .maxNameLength(Limits.NAME_LENGTH)
                                            .maxNestingDepth(Limits.DEPTH)
                                            .build()));
        }

        @Override
        protected JsonParser _createParser(InputStream in, IOContext context) {
            return new SlicingJsonParser(
                    context,
                    _parserFeatures,
                    in,
                    _byteSymbolCanonicalizer.makeChild(_factoryFeatures));
        }
    }
}
