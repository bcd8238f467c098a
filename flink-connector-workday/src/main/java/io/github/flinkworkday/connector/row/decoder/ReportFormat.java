package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.InvalidText;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.io.InputStream;

/** The values of the URL's {@code format}. */
@Internal
public enum ReportFormat {
    JSON,
    XML,
    SIMPLEXML,
    CSV;

    public static ReportFormat named(String name) {
        for (ReportFormat format : values()) {
            if (format.name().equalsIgnoreCase(name)) {
                return format;
            }
        }
        throw Errors.settings(
                        "%s asks for the unknown format %s.", OptionName.URL, Errors.quote(name))
                .withRemedy(Remedy.CHOOSE_FORMAT);
    }

    /**
     * Hands over every row, and returns only if the document was whole.
     *
     * @param markedEnd whether the stream would fail, rather than end, if it were cut
     */
    public void read(InputStream in, boolean markedEnd, Entries entries) throws IOException {
        try {
            if (this == JSON) {
                JsonReport.read(in, entries);
            } else if (this == CSV) {
                CsvReport.read(in, markedEnd, entries);
            } else {
                XmlReport.read(in, this == SIMPLEXML, entries);
            }
        } catch (InvalidText e) {
            throw e.in(entries.describeEntry());
        }
        entries.endReport();
    }
}
