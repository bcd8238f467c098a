package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Reads {@code format=csv}, as RFC 4180 with a header. */
final class CsvReport {
    private CsvReport() {}

    static void read(InputStream body, boolean markedEnd, Entries entries) throws IOException {
        if (!markedEnd) {
            throw Errors.report(
                            "The CSV response has neither a length nor chunks, so a cut one would look whole.")
                    .withRemedy(Remedy.USE_JSON);
        }
        QuoteCounter in = new QuoteCounter(JsonReport.withoutByteOrderMark(body));
        CsvRecordHandler limited =
                CsvRecordHandler.builder()
                        .maxFields(Limits.FIELDS)
                        .maxFieldSize(Limits.FIELD_LENGTH)
                        .maxRecordSize(2 * Limits.FIELD_LENGTH)
                        .build();
        long line = 1;
        try {
            Iterator<CsvRecord> records =
                    CsvReader.builder()
                            .build(limited, new InputStreamReader(in, UTF_8.newDecoder()))
                            .iterator();
            List<String> header = records.hasNext() ? records.next().getFields() : List.of();
            if (header.isEmpty()
                    || header.get(0).matches("(?s)\\s*[{<\\[].*")
                    || !entries.recognizes(header)) {
                throw BadDocumentException.foreign(
                        "a report in CSV with any of the declared columns in its header");
            }
            while (records.hasNext()) {
                CsvRecord record = records.next();
                line = record.getStartingLineNumber();
                if (record.getFieldCount() != header.size()) {
                    throw records.hasNext()
                            ? BadDocumentException.malformed("CSV", line, 0)
                            : BadDocumentException.cut();
                }
                if (!records.hasNext() && in.endsMidRow()) {
                    throw BadDocumentException.cut();
                }
                send(header, record, entries);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CharacterCodingException
                    ? BadDocumentException.malformed("UTF-8", line, 0)
                    : e.getCause();
        } catch (CsvParseException e) {
            // The library wraps whatever is thrown while it reads.
            if (e.getCause() instanceof WorkdayException) {
                throw (WorkdayException) e.getCause();
            }
            throw Limits.exceeded();
        }
    }

    private static void send(List<String> header, CsvRecord record, Entries entries) {
        Entries.Fields fields = entries.beginEntry();
        for (int i = 0; i < header.size(); i++) {
            Entries.Value value = fields.field(header.get(i));
            if (value != null) {
                value.text(record.getField(i), true);
            }
        }
        entries.endEntry();
    }

    /**
     * CSV has no closing mark. An open quote with no line break after it is the one sign of a cut.
     */
    private static final class QuoteCounter extends FilterInputStream {
        private boolean quoted;
        private byte last;

        QuoteCounter(InputStream in) {
            super(in);
        }

        boolean endsMidRow() {
            return quoted && last != '\n' && last != '\r';
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length);
            for (int i = offset; i < offset + count; i++) {
                last = buffer[i];
                quoted ^= last == '"';
            }
            return count;
        }
    }
}
