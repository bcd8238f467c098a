package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.raas.ReportSchema;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.RowUnpacker;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.row.decoder.WqlPage;
import io.github.flinkworkday.connector.row.decoder.WqlRows;
import io.github.flinkworkday.connector.row.packing.RowPacker;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Any body is rows, or is refused in the connector's own words. */
public final class DecoderTarget {
    /** A report's format, XSD, or WQL for a page of a query. */
    private static final String FORMAT = System.getProperty("format");

    private static final RowLayout LAYOUT =
            new RowLayout(
                    (RowType)
                            LogicalTypeParser.parse(
                                    """
                                    ROW<id STRING, d DATE, n DECIMAL(18, 2), w DECIMAL(38, 18), i INT,
                                      l BIGINT, f DOUBLE, b BOOLEAN, t TIMESTAMP_LTZ(3), s VARCHAR(5),
                                      h STRING, m ARRAY<STRING>, g ARRAY<ROW<x STRING, y DECIMAL(9, 2)>>>
                                    """,
                                    DecoderTarget.class.getClassLoader()),
                    List.of("id"),
                    List.of("d", "n"),
                    "d",
                    ZoneId.of("America/Los_Angeles"),
                    Set.of("h"));

    private static final List<RowLayout> LAYOUTS =
            List.of(
                    LAYOUT,
                    new RowLayout(
                                    LAYOUT.type,
                                    List.of("id"),
                                    List.of(),
                                    null,
                                    ZoneId.of("UTC"),
                                    Set.of())
                            .reading(List.of("s"), true));

    private DecoderTarget() {}

    public static void fuzzerTestOneInput(byte[] body) throws IOException {
        for (RowLayout layout : LAYOUTS) {
            try {
                decode(FORMAT, body, layout, layout == LAYOUT || body.length % 2 == 0);
            } catch (WorkdayException | BadDocumentException refusal) {
                if (refusal.getMessage().isBlank()) {
                    throw refusal;
                }
            }
        }
    }

    /** Gives the number of rows, or of a schema's columns. */
    static int decode(String format, byte[] body) throws IOException {
        return decode(format, body, LAYOUT, true);
    }

    private static int decode(String format, byte[] body, RowLayout layout, boolean markedEnd)
            throws IOException {
        if (format.equals("XSD")) {
            ReportSchema schema = ReportSchema.read(new ByteArrayInputStream(body));

            schema.promptTypes();
            schema.columns(
                    ReportFormat.XML,
                    schema.idColumns(List.of("WID", "Employee_ID")),
                    SourceSchema.NUMBER);
            return Arrays.stream(ReportFormat.values())
                    .mapToInt(each -> schema.columns(each).getFieldCount())
                    .max()
                    .orElseThrow();
        }
        RowUnpacker unpacker =
                new RowUnpacker(layout, IntStream.range(0, layout.type.getFieldCount()).toArray());
        int[] rows = {0};
        RowPacker packer =
                new RowPacker(
                        layout,
                        "key",
                        row -> {
                            row.describeKey();
                            unpacker.unpack(Arrays.copyOf(row.bytes(), row.length()), 0);
                            rows[0]++;
                        });
        if (format.equals("WQL")) {
            WqlPage.of(body)
                    .decode(0, new WqlRows(packer, FieldTree.of(LAYOUT.type), Set.of("workdayID")));
            packer.endReport();
        } else {
            ReportFormat.valueOf(format).read(new ByteArrayInputStream(body), markedEnd, packer);
        }
        return rows[0];
    }
}
