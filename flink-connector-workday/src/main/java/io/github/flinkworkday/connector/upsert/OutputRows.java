package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.format.PackedRow;
import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.connector.format.RowUnpacker;
import io.github.flinkworkday.connector.source.ReportRow;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Makes the rows that a query sees: the chosen columns, then the chosen metadata. */
@Internal
public final class OutputRows implements Serializable {
    private static final long serialVersionUID = 1L;

    private final RowLayout layout;
    private final long fingerprint;
    private final int[] cells;
    private final Metadata[] metadata;
    private final boolean timestampCursor;
    private final RowKind kind;
    @Nullable private transient RowUnpacker unpacker;

    /**
     * @param kind of the rows that have no kind of their own
     */
    public OutputRows(
            ReportTable table, List<String> columns, List<Metadata> metadata, RowKind kind) {
        this.layout = table.layout;
        this.fingerprint = layout.fingerprint();
        this.cells =
                IntStream.concat(
                                columns.stream().mapToInt(layout.type::getFieldIndex),
                                metadata.stream()
                                        .mapToInt(
                                                each ->
                                                        each == Metadata.RAW
                                                                ? layout.type.getFieldCount()
                                                                : -1))
                        .toArray();
        this.metadata = metadata.toArray(new Metadata[0]);
        this.timestampCursor =
                table.rules.cursor != null && table.rules.cursor.timeline.timestampCursor;
        this.kind = kind;
    }

    public RowData convert(ReportRow row) {
        if (unpacker == null) {
            unpacker = new RowUnpacker(layout, cells);
        }
        // A row stored before the columns were changed can still be deleted by its key.
        GenericRowData result =
                row.layout() == fingerprint
                        ? unpacker.unpack(row.bytes, row.rowOffset())
                        : unpacker.unpack(
                                PackedRow.ofKey(layout, row.key().getBytes(ISO_8859_1)), 0);
        for (int i = 0; i < metadata.length; i++) {
            if (metadata[i] != Metadata.RAW) {
                result.setField(
                        cells.length - metadata.length + i, metadata[i].read(row, timestampCursor));
            }
        }
        result.setRowKind(kindOf(row));
        return result;
    }

    private RowKind kindOf(ReportRow row) {
        switch (row.kind()) {
            case DELETED:
                return RowKind.DELETE;
            case INSERTED:
                return RowKind.INSERT;
            case RETRACTED:
                return RowKind.UPDATE_BEFORE;
            default:
                return kind;
        }
    }
}
