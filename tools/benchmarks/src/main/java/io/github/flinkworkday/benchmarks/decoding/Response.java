package io.github.flinkworkday.benchmarks.decoding;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.connector.format.ReportFormat;
import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.connector.format.RowPacker;
import io.github.flinkworkday.connector.format.RowUnpacker;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A report's JSON in memory, and the ways of decoding it that are compared. */
final class Response {
    /**
     * flink-json reads "1" as false and refuses an offset, so it is compared with these as text.
     */
    private static final Set<Column.Type> TEXT_FOR_FLINK_JSON =
            Set.of(Column.Type.BOOLEAN, Column.Type.DATE_TIME);

    private static final List<String> THREE_COLUMNS =
            List.of("Employee_ID", "Effective_Date", "Base_Pay");
    private static final JsonFactory JACKSON = new JsonFactory();
    private static final String ENVELOPE = "{\"Report_Entry\":";

    final RowLayout all;
    final RowLayout three;
    final RowLayout likeFlinkJson;

    private final byte[] json;
    private final byte[] entries;
    private final JsonParserRowDataDeserializationSchema flinkJson;

    Response(Report report) throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        report.writeTo(out, Format.JSON);
        this.all = layout(report, Set.of());
        this.three = all.reading(THREE_COLUMNS, false);
        this.likeFlinkJson = layout(report, TEXT_FOR_FLINK_JSON);
        this.json = out.toByteArray();
        this.entries = Arrays.copyOfRange(json, ENVELOPE.length(), json.length - 1);
        this.flinkJson =
                new JsonParserRowDataDeserializationSchema(
                        likeFlinkJson.type,
                        TypeInformation.of(RowData.class),
                        false,
                        false,
                        TimestampFormat.ISO_8601);
        flinkJson.open(null);
    }

    private static RowLayout layout(Report report, Set<Column.Type> asText) {
        RowType type = Samples.typeOf(report.columns(), asText);
        List<String> key = type.getFieldNames().subList(0, 1);
        return new RowLayout(type, key, List.of(), null, ZoneOffset.UTC, Set.of());
    }

    /** As the source does it: each row is packed, copied out of the buffer, and unpacked. */
    void decode(RowLayout layout, Consumer<RowData> rows) throws IOException {
        RowUnpacker unpacker =
                new RowUnpacker(layout, IntStream.range(0, layout.type.getFieldCount()).toArray());
        RowPacker packer =
                new RowPacker(
                        layout,
                        null,
                        row ->
                                rows.accept(
                                        unpacker.unpack(
                                                Arrays.copyOf(row.bytes(), row.length()), 0)));
        ReportFormat.JSON.read(new ByteArrayInputStream(json), true, packer);
    }

    /** All entries go in as one message, so that its parser too is set up only once. */
    void decodeWithFlinkJson(Consumer<RowData> rows) throws IOException {
        flinkJson.deserialize(
                entries,
                new Collector<>() {
                    @Override
                    public void collect(RowData row) {
                        rows.accept(row);
                    }

                    @Override
                    public void close() {}
                });
    }

    long countTokens() throws IOException {
        long tokens = 0;
        try (JsonParser parser = JACKSON.createParser(json)) {
            while (parser.nextToken() != null) {
                tokens++;
            }
        }
        return tokens;
    }
}
