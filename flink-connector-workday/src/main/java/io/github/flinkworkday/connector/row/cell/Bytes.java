package io.github.flinkworkday.connector.row.cell;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing buffer of bytes, reused from row to row. */
@Internal
public final class Bytes {
    private static final int MAX_LENGTH = 32 << 20;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] array = new byte[64];
    private int length;

    public byte[] array() {
        return array;
    }

    public int length() {
        return length;
    }

    public void clear() {
        length = 0;
    }

    public byte[] copy() {
        return Arrays.copyOf(array, length);
    }

    public void add(byte[] source, int offset, int count) {
        reserve(count);
        System.arraycopy(source, offset, array, length, count);
        length += count;
    }

    void addByte(int value) {
        reserve(1);
        array[length++] = (byte) value;
    }

    /** Flips the sign bit, so that the bytes sort as the numbers do. */
    void addOrdered(long value) {
        reserve(Long.BYTES);
        LONGS.set(array, length, value ^ Long.MIN_VALUE);
        length += Long.BYTES;
    }

    public static long ordered(byte[] source, int offset) {
        return (long) LONGS.get(source, offset) ^ Long.MIN_VALUE;
    }

    /** Appends a cell in the form that {@link Cells} reads. No bytes at all are NULL. */
    public void addCell(byte[] source, int offset, int count) {
        reserve(count + 5);
        int rest = count;
        while (rest >= 0x80) {
            array[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        array[length++] = (byte) rest;
        if (count > 0) {
            System.arraycopy(source, offset, array, length, count);
            length += count;
        }
    }

    public void addCell(Bytes value) {
        addCell(value.array, 0, value.length);
    }

    private void reserve(int count) {
        if (count > array.length - length) {
            grow(count);
        }
    }

    private void grow(int count) {
        if (length + count > MAX_LENGTH) {
            throw Errors.data("A row of the report is over the limit of 32 MiB.")
                    .withRemedy(Remedy.LEAVE_OUT_LARGEST);
        }
        array =
                Arrays.copyOf(
                        array, Math.min(MAX_LENGTH, Math.max(2 * array.length, length + count)));
    }
}
