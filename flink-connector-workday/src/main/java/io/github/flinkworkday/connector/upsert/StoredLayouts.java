package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.format.PackedRow;
import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.connector.source.ReportRow;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The columns under which the rows in state were stored. A delete or a retraction must carry the
 * values that were emitted, or a filter downstream would drop it.
 */
final class StoredLayouts {
    private static final byte VERSION = 1;

    private final long fingerprint;
    private final List<Long> cellIds;
    private final Map<Long, List<Long>> cellIdsByFingerprint = new HashMap<>();

    StoredLayouts(RowLayout current, Iterable<byte[]> restored) {
        this.fingerprint = current.fingerprint();
        this.cellIds = current.cellIds();
        restored.forEach(this::read);
        cellIdsByFingerprint.put(fingerprint, cellIds);
    }

    boolean isCurrent(ReportRow row) {
        return row.layout() == fingerprint;
    }

    /** The row under today's columns. One that is new, or has another type now, is NULL. */
    ReportRow upToDate(ReportRow row) {
        if (isCurrent(row)) {
            return row;
        }
        List<Long> stored = cellIdsByFingerprint.get(row.layout());
        if (stored == null) {
            throw new IllegalStateException("State lacks the columns of one of its rows");
        }
        int[] cells = cellIds.stream().mapToInt(stored::indexOf).toArray();
        return row.withValues(PackedRow.pick(row.copyOfRow(), cells), fingerprint);
    }

    List<byte[]> toBytes() {
        List<byte[]> layouts = new ArrayList<>();
        cellIdsByFingerprint.forEach(
                (layout, ids) -> {
                    ByteBuffer out = ByteBuffer.allocate(1 + Long.BYTES * (1 + ids.size()));
                    out.put(VERSION).putLong(layout);
                    ids.forEach(out::putLong);
                    layouts.add(out.array());
                });
        return layouts;
    }

    private void read(byte[] layout) {
        Errors.requireFormatVersion("columns", layout, VERSION);
        ByteBuffer in = ByteBuffer.wrap(layout).position(1);
        List<Long> ids = new ArrayList<>();
        cellIdsByFingerprint.put(in.getLong(), ids);
        while (in.hasRemaining()) {
            ids.add(in.getLong());
        }
    }
}
