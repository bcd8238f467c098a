package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.InvalidText;
import io.github.flinkworkday.connector.row.packing.Limits;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;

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
        CsvInput in = new CsvInput(JsonReport.withoutByteOrderMark(body));
        CsvRecordHandler limited =
                CsvRecordHandler.builder()
                        .maxFields(Limits.FIELDS)
                        .maxFieldSize(Limits.FIELD_LENGTH)
                        .maxRecordSize(2 * Limits.FIELD_LENGTH)
                        .build();

        try {
            Iterator<CsvRecord> records =
                    CsvReader.builder().build(limited, InvalidText.marking(in, UTF_8)).iterator();
            List<String> header =
                    records.hasNext()
                            ? records.next().getFields().stream()
                                    .map(String::strip)
                                    .collect(Collectors.toList())
                            : List.of();
            List<String> names =
                    header.stream().filter(name -> !name.isEmpty()).collect(Collectors.toList());
            if (names.isEmpty()
                    || names.get(0).matches("(?s)\\s*[{<\\[].*")
                    || !entries.recognizes(names)) {
                throw BadDocumentException.foreign(
                        "a report in CSV whose header has the alias of any of the declared columns");
            }
            int named = header.lastIndexOf(names.get(names.size() - 1)) + 1;
            // Rows may end in more or fewer empty columns than the header, but all alike: one
            // longer row has an unquoted comma.
            int width = 0;
            while (records.hasNext()) {
                CsvRecord record = records.next();
                width = width == 0 ? record.getFieldCount() : width;
                if (record.getFieldCount() != width || width < named) {
                    throw records.hasNext()
                            ? BadDocumentException.malformed(
                                    "CSV", record.getStartingLineNumber(), 0)
                            : BadDocumentException.cut();
                }
                if (!records.hasNext() && isCut(record, in)) {
                    throw BadDocumentException.cut();
                }
                send(header, record, entries);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            // The library wraps whatever is thrown while it reads.
            if (e.getCause() instanceof WorkdayException) {
                throw (WorkdayException) e.getCause();
            }
            throw Limits.exceeded();
        }
    }

    private static void send(List<String> header, CsvRecord record, Entries entries)
            throws BadDocumentException {
        Entries.Fields fields = entries.beginEntry();
        for (int i = 0; i < record.getFieldCount(); i++) {
            String name = i < header.size() ? header.get(i) : "";
            if (name.isEmpty() && !record.getField(i).isBlank()) {
                throw BadDocumentException.malformed("CSV", record.getStartingLineNumber(), 0);
            }
            Entries.Value value = name.isEmpty() ? null : fields.field(name);
            if (value != null) {
                value.text(record.getField(i), true);
            }
        }
        entries.endEntry();
    }

    /** Whether the last row ends within quotes, or within a character. */
    private static boolean isCut(CsvRecord last, CsvInput in) {
        String end = last.getField(last.getFieldCount() - 1);
        return !in.endsWithLineBreak()
                && (in.endsWithinQuotes() || Unicode.validLength(end) == end.length() - 1);
    }
}
