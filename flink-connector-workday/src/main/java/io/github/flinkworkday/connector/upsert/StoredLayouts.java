package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.RowConversion;
import io.github.flinkworkday.connector.row.RowLayout;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The columns under which the rows in state were stored. A delete or a retraction must carry the
 * values that were emitted, or a filter downstream would drop it.
 */
final class StoredLayouts {
    private static final byte VERSION = 1;

    private final long fingerprint;
    private final RowType cells;
    private final Map<Long, RowType> cellsByFingerprint = new HashMap<>();

    StoredLayouts(RowLayout current, Iterable<byte[]> restored) {
        this.fingerprint = current.fingerprint();
        this.cells = current.cells();
        restored.forEach(this::read);
        cellsByFingerprint.put(fingerprint, cells);
    }

    /** The row under today's columns. */
    ReportRow upToDate(ReportRow row) {
        if (row.layout() == fingerprint) {
            return row;
        }
        RowType stored = cellsByFingerprint.get(row.layout());
        if (stored == null) {
            throw new IllegalStateException("State lacks the columns of one of its rows");
        }
        return row.withValues(RowConversion.convert(row.copyOfRow(), stored, cells), fingerprint);
    }

    List<byte[]> toBytes() {
        List<byte[]> layouts = new ArrayList<>();
        cellsByFingerprint.forEach(
                (layout, type) -> {
                    byte[] text = type.asSerializableString().getBytes(UTF_8);
                    ByteBuffer out = ByteBuffer.allocate(1 + Long.BYTES + text.length);
                    layouts.add(out.put(VERSION).putLong(layout).put(text).array());
                });
        return layouts;
    }

    private void read(byte[] layout) {
        Errors.requireFormatVersion("columns", layout, VERSION);
        ByteBuffer in = ByteBuffer.wrap(layout).position(1);
        long stored = in.getLong();
        String type = UTF_8.decode(in).toString();
        cellsByFingerprint.put(
                stored, (RowType) LogicalTypeParser.parse(type, getClass().getClassLoader()));
    }
}
