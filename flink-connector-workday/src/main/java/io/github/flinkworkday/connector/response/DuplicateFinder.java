package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.row.cell.Bytes;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;

import javax.annotation.Nullable;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Finds the rows of one response that share a key and a sequence value. Their hashes wait on disk,
 * and are looked through in as many passes as a table of fixed size takes.
 */
final class DuplicateFinder implements AutoCloseable {
    private static final int RECORD_BYTES = 3 * Long.BYTES;
    private static final int ROWS_PER_PASS = 1 << 17;

    private final Spool hashes;
    private final BitSet superseded = new BitSet();
    private int rows;
    private int firstConflict = -1;

    DuplicateFinder(@Nullable String spoolDirectory) {
        this.hashes = new Spool(spoolDirectory);
    }

    void add(Bytes keyAndSequence, long rowHash) {
        HashValue128 identity =
                Hashing.xxh3_128()
                        .hashTo128Bits(
                                keyAndSequence,
                                (cells, sink) -> sink.putBytes(cells.array(), 0, cells.length()));
        hashes.append(RECORD_BYTES)
                .putLong(identity.getMostSignificantBits())
                .putLong(identity.getLeastSignificantBits())
                .putLong(rowHash);
        rows++;
    }

    /** The positions of the rows that a later one repeats or contradicts. */
    BitSet findSuperseded() {
        int passes = (rows + ROWS_PER_PASS - 1) / ROWS_PER_PASS;
        int slots = Integer.highestOneBit(Math.max(1, Math.min(rows, ROWS_PER_PASS) - 1)) << 2;
        long[] table = new long[3 * slots];
        int[] positions = new int[slots];
        for (int pass = 0; pass < passes; pass++) {
            Arrays.fill(positions, -1);
            hashes.rewind();
            for (int row = 0; row < rows; row++) {
                ByteBuffer record = hashes.next(RECORD_BYTES);
                long high = record.getLong();
                long low = record.getLong();
                long rowHash = record.getLong();
                if (Math.floorMod(high, passes) != pass) {
                    continue;
                }
                int slot = (int) low & (slots - 1);
                while (positions[slot] >= 0
                        && (table[3 * slot] != high || table[3 * slot + 1] != low)) {
                    slot = (slot + 1) & (slots - 1);
                }
                if (positions[slot] >= 0) {
                    superseded.set(positions[slot]);
                    if (table[3 * slot + 2] != rowHash && firstConflict < 0) {
                        firstConflict = row;
                    }
                }
                positions[slot] = row;
                table[3 * slot] = high;
                table[3 * slot + 1] = low;
                table[3 * slot + 2] = rowHash;
            }
        }
        return superseded;
    }

    /** The position of a row that differs from an earlier one of its key and sequence, or -1. */
    int conflict() {
        return firstConflict;
    }

    @Override
    public void close() {
        hashes.close();
    }
}
