package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.row.packing.Limits;

import org.apache.flink.annotation.Internal;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.stream.LongStream;

/**
 * One page of a query's result, known to be well-formed. It waits in memory for its turn to be
 * decoded, since values that are to be hashed must not reach the disk.
 */
@Internal
public final class WqlPage {

    private static final long FNV_PRIME = 0x100000001b3L;
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    private final byte[] json;
    private long total = -1;
    private long[] rowHashes = new long[0];
    private boolean hasData;

    private WqlPage(byte[] json) {
        this.json = json;
    }

    /**
     * @throws BadDocumentException if it is no whole page, or tells of an error
     */
    public static WqlPage of(byte[] json) throws IOException {
        WqlPage page = new WqlPage(json);
        try (JsonParser parser = page.newParser()) {
            try {
                page.scan(parser);
            } catch (StreamConstraintsException e) {
                throw Limits.exceeded();
            } catch (JsonProcessingException e) {
                if (page.total < 0 && !page.hasData) {
                    throw foreign();
                }
                throw e instanceof JsonEOFException
                                || parser.currentLocation().getByteOffset() >= json.length
                        ? BadDocumentException.cut()
                        : malformed(parser);
            }
        }
        return page;
    }

    /** The rows of the whole result. */
    public long total() {
        return total;
    }

    public int bytes() {
        return json.length;
    }

    public int rows() {
        return rowHashes.length;
    }

    /** Equal for rows with equal values, in whichever order their fields come. */
    public long hashOf(int row) {
        return rowHashes[row];
    }

    /** Hands over the rows from this one on. */
    public void decode(int firstRow, WqlRows rows) {
        try (JsonParser parser = newParser()) {
            parser.nextToken();
            for (String name = parser.nextFieldName();
                    name != null;
                    name = parser.nextFieldName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("data")) {
                    decodeData(parser, firstRow, rows);
                } else {
                    parser.skipChildren();
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException("A page was well-formed when it arrived", e);
        }
    }

    private static void decodeData(JsonParser parser, int firstRow, WqlRows rows)
            throws IOException {
        for (int row = 0; parser.nextToken() != JsonToken.END_ARRAY; row++) {
            if (row < firstRow) {
                parser.skipChildren();
            } else {
                rows.read(parser);
            }
        }
    }

    private JsonParser newParser() throws IOException {
        return JsonReport.FACTORY.createParser(
                JsonReport.withoutByteOrderMark(new ByteArrayInputStream(json)));
    }

    private void scan(JsonParser parser) throws IOException {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw foreign();
        }
        boolean tellsOfError = false;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            if (name.equals("total") && parser.getText().matches("\\d{1,18}")) {
                total = Long.parseLong(parser.getText());
            } else if (name.equals("data") && value != JsonToken.VALUE_NULL) {
                scanData(parser);
            } else if (name.equals("error") || name.equals("errors")) {
                tellsOfError |= JsonValue.read(parser).hasContent();
            } else {
                parser.skipChildren();
            }
        }
        if (tellsOfError || total < 0 || (!hasData && total > 0)) {
            throw foreign();
        }
        if (parser.nextToken() != null) {
            throw malformed(parser);
        }
    }

    private void scanData(JsonParser parser) throws IOException {
        if (hasData || !parser.isExpectedStartArrayToken()) {
            throw malformed(parser);
        }
        hasData = true;
        LongStream.Builder hashes = LongStream.builder();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (!parser.isExpectedStartObjectToken()) {
                throw malformed(parser);
            }
            hashes.add(hash(parser));
        }
        rowHashes = hashes.build().toArray();
    }

    private static long hash(JsonParser parser) throws IOException {
        long sum = 0;
        if (parser.isExpectedStartObjectToken()) {
            for (String name = parser.nextFieldName();
                    name != null;
                    name = parser.nextFieldName()) {
                parser.nextToken();
                sum += mix(name.hashCode() * FNV_PRIME + hash(parser));
            }
        } else if (parser.isExpectedStartArrayToken()) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                sum += mix(hash(parser) + 1);
            }
        } else {
            char[] chars = parser.getTextCharacters();
            int end = parser.getTextOffset() + parser.getTextLength();
            for (int at = parser.getTextOffset(); at < end; at++) {
                sum = (sum ^ chars[at]) * FNV_PRIME;
            }
        }
        return sum;
    }

    /**
     * Spreads each bit, so that a sum does not cancel differences. The libraries' ways need the
     * optimising compiler.
     */
    private static long mix(long value) {
        long spread = (value ^ (value >>> 32)) * GOLDEN_RATIO;
        spread = (spread ^ (spread >>> 29)) * GOLDEN_RATIO;
        return spread ^ (spread >>> 32);
    }

    private static BadDocumentException malformed(JsonParser parser) {
        JsonLocation at = parser.currentLocation();
        return BadDocumentException.malformed("JSON of WQL", at.getLineNr(), at.getColumnNr());
    }

    private static BadDocumentException foreign() {
        return BadDocumentException.foreign("a page of a query's result");
    }
}
