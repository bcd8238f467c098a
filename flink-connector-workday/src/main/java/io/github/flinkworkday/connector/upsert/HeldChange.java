package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A key whose winner empties a column, and is not emitted until {@link ColumnGuard} allows it. */
final class HeldChange {
    private static final byte VERSION = 1;

    /** The update that brought the change. */
    final long update;

    /** The row that the sink still has. */
    final ReportRow emitted;

    HeldChange(long update, ReportRow emitted) {
        this.update = update;
        this.emitted = emitted;
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(1 + Long.BYTES + emitted.bytes.length)
                .put(VERSION)
                .putLong(update)
                .put(emitted.bytes)
                .array();
    }

    static HeldChange fromBytes(byte[] bytes) {
        Errors.requireFormatVersion("held changes", bytes, VERSION);
        return new HeldChange(
                ByteBuffer.wrap(bytes).getLong(1),
                new ReportRow(Arrays.copyOfRange(bytes, 1 + Long.BYTES, bytes.length)));
    }
}
