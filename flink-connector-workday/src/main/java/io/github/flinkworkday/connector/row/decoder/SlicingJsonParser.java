package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.Limits;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Jackson's parser with one short cut. Workday sends every scalar as a string and Flink keeps text
 * as UTF-8, so most members need only be found in the buffer: making tokens and chars of them would
 * be half of all the work. Structure, escapes, other text and every error stay Jackson's.
 */
final class SlicingJsonParser extends UTF8StreamJsonParser {
    private static final int BUFFER_BYTES = 1 << 14;
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int NAME_TO_TEXT = '"' | ':' << 8 | '"' << 16;
    private static final int TEXT_TO_NAME = '"' | ',' << 8 | '"' << 16;
    private static final int TEXT_TO_END = '"' | '}' << 8;
    private static final JsonFactory FACTORY = new Factory();

    private final FieldCache names = new FieldCache();

    private SlicingJsonParser(
            IOContext context, int features, InputStream in, ByteQuadsCanonicalizer symbols) {
        super(
                context,
                features,
                new ZeroTerminated(in),
                null,
                symbols,
                new byte[BUFFER_BYTES],
                0,
                0,
                0,
                false);
    }

    static SlicingJsonParser over(InputStream in) throws IOException {
        return (SlicingJsonParser) FACTORY.createParser(in);
    }

    /**
     * At the start of an object or after a member, hands over the members that follow while they
     * have the form {@code "name":"text"}, in ASCII, without space or escapes. Jackson goes on as
     * if they had not been there.
     */
    void sendPlainMembers(Entries.Fields fields) throws IOException {
        if (_tokenIncomplete) {
            _skipString();
        }
        byte[] bytes = _inputBuffer;
        int comma = _parsingContext.hasCurrentIndex() ? 1 : 0;
        if ((comma == 1 && bytes[_inputPtr] != ',') || bytes[_inputPtr + comma] != '"') {
            return;
        }
        int name = _inputPtr + comma + 1;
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
                _inputPtr = textEnd + 1;
                return;
            }
            name = textEnd + 3;
        }
        _inputPtr = name - 1 - comma;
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

    /** Leaves room in the buffer for a zero after the input, which stops every scan. */
    private static final class ZeroTerminated extends FilterInputStream {
        ZeroTerminated(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length - Long.BYTES);
            buffer[offset + Math.max(0, count)] = 0;
            return count;
        }
    }

    private static final class Factory extends JsonFactory {
        private static final long serialVersionUID = 1L;

        Factory() {
            super(
                    new JsonFactoryBuilder()
                            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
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
