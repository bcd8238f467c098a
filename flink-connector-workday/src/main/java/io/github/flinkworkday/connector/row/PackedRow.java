package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.Cells;
import io.github.flinkworkday.connector.row.cell.JavaValues;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import com.dynatrace.hash4j.hashing.Hashing;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/** A view of a packed row that can pick out its key, sequence and cursor. */
@Internal
public final class PackedRow {
    private final RowLayout layout;
    private final int[] key;
    private final int[] sequence;
    private final int cursor;
    private final BitSet partitionColumns = new BitSet();
    private final Bytes fieldCells = new Bytes();
    private final int[] offsets;
    private final int[] lengths;
    private byte[] bytes = new byte[0];
    private int length;

    public PackedRow(RowLayout layout) {
        this.layout = layout;
        this.key = layout.positions(layout.key);
        this.sequence = layout.positions(layout.sequence);
        this.cursor = layout.cursor == null ? -1 : layout.type.getFieldIndex(layout.cursor);
        IntStream wanted = IntStream.concat(Arrays.stream(key), Arrays.stream(sequence));
        int indexed = 1 + wanted.reduce(cursor, Math::max);
        Arrays.stream(layout.positions(layout.partitionColumns)).forEach(partitionColumns::set);
        this.offsets = new int[indexed];
        this.lengths = new int[indexed];
    }

    public PackedRow pointTo(byte[] row, int rowLength) {
        bytes = row;
        length = rowLength;
        Cells cells = new Cells(row, 0, rowLength);
        for (int i = 0; i < offsets.length && cells.next(); i++) {
            offsets[i] = cells.offset;
            lengths[i] = cells.length;
        }
        return this;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    /** Days or milliseconds since 1970, or {@code absent}. */
    public long cursorOr(long absent) {
        return cursor < 0 || lengths[cursor] == 0 ? absent : Bytes.ordered(bytes, offsets[cursor]);
    }

    /** Of what the report said, and so without the partition columns. */
    public long hash() {
        if (partitionColumns.isEmpty()) {
            return Hashing.xxh3_64().hashBytesToLong(bytes, 0, length);
        }
        fieldCells.clear();
        Cells cells = new Cells(bytes, 0, length);
        for (int i = 0; cells.next(); i++) {
            if (!partitionColumns.get(i)) {
                fieldCells.addCell(bytes, cells.offset, cells.length);
            }
        }
        return Hashing.xxh3_64().hashBytesToLong(fieldCells.array(), 0, fieldCells.length());
    }

    /** As ordinary Java values. Null if there is no key, or a column of it has no value. */
    @Nullable
    public List<Object> keyValues() {
        if (key.length == 0 || missingKeyColumn() != null) {
            return null;
        }
        return Arrays.stream(key)
                .mapToObj(column -> JavaValues.of(unpack(column), layout.type.getTypeAt(column)))
                .collect(Collectors.toList());
    }

    public void appendKey(Bytes out) {
        append(key, out);
    }

    public void appendSequence(Bytes out) {
        append(sequence, out);
    }

    /** The name of a key column that has no value. */
    @Nullable
    public String missingKeyColumn() {
        for (int i = 0; i < key.length; i++) {
            if (lengths[key[i]] == 0) {
                return layout.key.get(i);
            }
        }
        return null;
    }

    /** The key as people would write it, for an error. */
    public String describeKey() {
        return Arrays.stream(key).mapToObj(this::describe).collect(Collectors.joining(", "));
    }

    private String describe(int column) {
        LogicalType type = layout.type.getTypeAt(column);
        String value = "NULL";
        if (lengths[column] > 0) {
            Object unpacked = unpack(column);
            boolean isDay = type.is(LogicalTypeRoot.DATE);
            value = Errors.quote(String.valueOf(isDay ? JavaValues.of(unpacked, type) : unpacked));
        }
        return layout.type.getFieldNames().get(column) + "=" + value;
    }

    private void append(int[] columns, Bytes out) {
        for (int column : columns) {
            out.addCell(bytes, offsets[column], lengths[column]);
        }
    }

    private Object unpack(int column) {
        return requireNonNull(Scalar.of(layout.type.getTypeAt(column), layout.zone))
                .unpack(bytes, offsets[column], lengths[column]);
    }
}
