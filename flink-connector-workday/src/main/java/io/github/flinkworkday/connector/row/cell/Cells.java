package io.github.flinkworkday.connector.row.cell;

import org.apache.flink.annotation.Internal;

import java.util.Arrays;

/**
 * Walks a packed row. Each cell is its length, seven bits to a byte, and then its bytes; NULL has
 * none. Equal rows have equal bytes, and scalar cells sort as their values do, so rows are
 * compared, spooled and stored without knowing their types. State holds this format: it must not
 * change.
 */
@Internal
public final class Cells {
    private final byte[] bytes;
    private final int end;
    public int offset;
    public int length;

    public Cells(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.offset = offset;
        this.end = offset + length;
    }

    /** Orders two rows of scalars, cell by cell, with NULL first. */
    public static int compare(
            byte[] left,
            int leftOffset,
            int leftLength,
            byte[] right,
            int rightOffset,
            int rightLength) {
        Cells a = new Cells(left, leftOffset, leftLength);
        Cells b = new Cells(right, rightOffset, rightLength);
        int order = 0;
        while (order == 0 && a.next() && b.next()) {
            order = a.compareCell(b);
        }
        return order;
    }

    /**
     * The position of the first cell in which two rows differ, if it is NULL on the left; or -1.
     */
    public static int firstLost(byte[] left, byte[] right) {
        Cells a = new Cells(left, 0, left.length);
        Cells b = new Cells(right, 0, right.length);
        for (int position = 0; a.next() && b.next(); position++) {
            if (a.compareCell(b) != 0) {
                return a.length == 0 ? position : -1;
            }
        }
        return -1;
    }

    public boolean next() {
        int at = offset + length;
        if (at >= end) {
            return false;
        }
        int count = bytes[at++];
        if (count < 0) {
            count &= 0x7F;
            for (int shift = 7; bytes[at - 1] < 0; shift += 7) {
                count |= (bytes[at++] & 0x7F) << shift;
            }
        }
        offset = at;
        length = count;
        return true;
    }

    private int compareCell(Cells other) {
        return Arrays.compareUnsigned(
                bytes,
                offset,
                offset + length,
                other.bytes,
                other.offset,
                other.offset + other.length);
    }
}
