package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.RowUnpacker;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.row.packing.RowPacker;

import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Decodes a response into rows of ordinary Java values. */
public final class Decoding {
    private final RowType type;
    private List<String> key = List.of();
    private Set<String> hashed = Set.of();
    private ReportFormat format = ReportFormat.JSON;

    public Decoding(RowType type) {
        this.type = type;
    }

    public static Decoding of(String columns) {
        return new Decoding(Tables.columns(columns));
    }

    public Decoding key(String... columns) {
        key = List.of(columns);
        return this;
    }

    public Decoding hashing(String... columns) {
        hashed = Set.of(columns);
        return this;
    }

    public Decoding as(ReportFormat chosen) {
        format = chosen;
        return this;
    }

    /** JSON entries, written with single quotes. */
    public List<Row> entries(String entries) throws IOException {
        return read("{\"Report_Entry\":[" + entries.replace('\'', '"') + "]}");
    }

    public List<Row> read(String body) throws IOException {
        return read(new ByteArrayInputStream(body.getBytes(UTF_8)));
    }

    public List<Row> read(InputStream body) throws IOException {
        RowLayout layout =
                new RowLayout(type, key, List.of(), null, ZoneId.of("America/Los_Angeles"), hashed);
        RowUnpacker unpacker =
                new RowUnpacker(layout, IntStream.range(0, type.getFieldCount()).toArray());
        var converter =
                DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
        converter.open(getClass().getClassLoader());
        List<Row> rows = new ArrayList<>();
        format.read(
                body,
                true,
                new RowPacker(
                        layout,
                        "key",
                        row ->
                                rows.add(
                                        (Row)
                                                converter.toExternal(
                                                        unpacker.unpack(
                                                                Arrays.copyOf(
                                                                        row.bytes(), row.length()),
                                                                0)))));
        return rows.stream()
                .map(
                        row ->
                                Row.of(
                                        IntStream.range(0, row.getArity())
                                                .mapToObj(row::getField)
                                                .toArray()))
                .toList();
    }
}
