package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.Cells;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.annotation.Internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * A packed row with its key, its sequence and the response that it came in. These bytes are
 * spooled, shuffled and kept in state as they are; the first is the version of their format.
 */
@Internal
public final class ReportRow {
    public static final byte VERSION = 1;
    public static final int HEADER_LENGTH = 74;

    // Where each part of the header begins.
    private static final int KIND = 1;
    private static final int CURSOR = 2;
    private static final int UPDATE = 10;
    private static final int COVERED = 18;
    private static final int WINDOW = 34;
    private static final int FETCHED_AT = 50;
    private static final int LAYOUT = 58;
    private static final int KEY_LENGTH = 66;
    private static final int SEQUENCE_LENGTH = 70;
    private static final int KEY = HEADER_LENGTH;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final Kind[] KINDS_BY_CODE = new Kind[Byte.MAX_VALUE];

    static {
        Stream.of(Kind.values()).forEach(kind -> KINDS_BY_CODE[kind.code] = kind);
    }

    /** What the row means for its key. Codes 3, 4 and 7 are the source's control messages. */
    public enum Kind {
        ROW(0),
        /** Seen by a sweep past the range's end: it exists, but is not to be loaded yet. */
        WAITING(1),
        DELETED(2),
        /** In a changelog with retractions: a new key's row. */
        INSERTED(5),
        /** In a changelog with retractions: what the next row replaces. */
        RETRACTED(6);

        private final byte code;

        Kind(int code) {
            this.code = (byte) code;
        }
    }

    public final byte[] bytes;

    public ReportRow(byte[] bytes) {
        Errors.requireFormatVersion("rows", bytes, VERSION);
        this.bytes = bytes;
    }

    /** What all rows of one response share, to be completed by {@link #with}. */
    public static ReportRow origin(
            long update, Range covered, Range window, long fetchedAtMillis, long layout) {
        ByteBuffer header = ByteBuffer.allocate(KEY).put(0, VERSION).position(UPDATE);
        header.putLong(update)
                .putLong(covered.first)
                .putLong(covered.last)
                .putLong(window.first)
                .putLong(window.last)
                .putLong(fetchedAtMillis)
                .putLong(layout);
        return new ReportRow(header.array());
    }

    /**
     * @param identity the cells of the key, and from {@code keyLength} on, of the sequence
     */
    public ReportRow with(
            Kind kind, long cursor, Bytes identity, int keyLength, byte[] row, int rowLength) {
        byte[] filled = new byte[KEY + identity.length() + rowLength];
        System.arraycopy(bytes, 0, filled, 0, KEY_LENGTH);
        filled[KIND] = kind.code;
        LONGS.set(filled, CURSOR, cursor);
        INTS.set(filled, KEY_LENGTH, keyLength);
        INTS.set(filled, SEQUENCE_LENGTH, identity.length() - keyLength);
        System.arraycopy(identity.array(), 0, filled, KEY, identity.length());
        System.arraycopy(row, 0, filled, KEY + identity.length(), rowLength);
        return new ReportRow(filled);
    }

    public static byte codeOf(byte[] bytes) {
        Errors.requireFormatVersion("rows", bytes, VERSION);
        return bytes[KIND];
    }

    /** The same version of the same key, packed for other columns. */
    public ReportRow withValues(byte[] row, long layout) {
        byte[] copy = Arrays.copyOf(bytes, rowOffset() + row.length);
        LONGS.set(copy, LAYOUT, layout);
        System.arraycopy(row, 0, copy, rowOffset(), row.length);
        return new ReportRow(copy);
    }

    public ReportRow as(Kind kind) {
        byte[] copy = bytes.clone();
        copy[KIND] = kind.code;
        return new ReportRow(copy);
    }

    public Kind kind() {
        return KINDS_BY_CODE[bytes[KIND]];
    }

    public long cursor() {
        return longAt(CURSOR);
    }

    public long update() {
        return longAt(UPDATE);
    }

    public Range covered() {
        return new Range(longAt(COVERED), longAt(COVERED + Long.BYTES));
    }

    public Range window() {
        return new Range(longAt(WINDOW), longAt(WINDOW + Long.BYTES));
    }

    public long fetchedAtMillis() {
        return longAt(FETCHED_AT);
    }

    public long layout() {
        return longAt(LAYOUT);
    }

    /**
     * The key's cells, one character to a byte: Flink hashes and stores a String the same
     * everywhere.
     */
    public String key() {
        return new String(bytes, KEY, intAt(KEY_LENGTH), ISO_8859_1);
    }

    public int compareSequence(ReportRow other) {
        return Cells.compare(
                bytes,
                sequenceOffset(),
                intAt(SEQUENCE_LENGTH),
                other.bytes,
                other.sequenceOffset(),
                other.intAt(SEQUENCE_LENGTH));
    }

    /** The column of the sequence whose NULL puts this version behind the other, or -1. */
    public int lostSequenceColumn(ReportRow other) {
        return Cells.firstLost(copyOfSequence(), other.copyOfSequence());
    }

    public boolean hasSameValues(ReportRow other) {
        return layout() == other.layout()
                && Arrays.equals(
                        bytes,
                        rowOffset(),
                        bytes.length,
                        other.bytes,
                        other.rowOffset(),
                        other.bytes.length);
    }

    /**
     * Whether one update has shown both rows, and nothing says which of them is the later version.
     */
    public boolean contradicts(ReportRow other) {
        return kind() == Kind.ROW
                && update() == other.update()
                && layout() == other.layout()
                && compareSequence(other) == 0
                && !hasSameValues(other);
    }

    /** Where the packed row begins. It runs to the end. */
    public int rowOffset() {
        return sequenceOffset() + intAt(SEQUENCE_LENGTH);
    }

    public byte[] copyOfRow() {
        return Arrays.copyOfRange(bytes, rowOffset(), bytes.length);
    }

    private byte[] copyOfSequence() {
        return Arrays.copyOfRange(bytes, sequenceOffset(), rowOffset());
    }

    private int sequenceOffset() {
        return KEY + intAt(KEY_LENGTH);
    }

    private long longAt(int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    private int intAt(int offset) {
        return (int) INTS.get(bytes, offset);
    }
}
