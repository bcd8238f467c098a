package io.github.flinkworkday.connector.format;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a packed row into Flink's internal form. Text is not copied. */
@Internal
public final class RowUnpacker {
    /** Unpacks the current cell, which is not NULL. */
    private interface CellReader {
        Object read(Cells cells);
    }

    private final CellReader[] readers;
    private final int[] targets;
    private final int arity;

    /**
     * @param output for each field of the result, the cell that fills it, or -1 for none. The raw
     *     row's cell follows those of the columns.
     */
    public RowUnpacker(RowLayout layout, int[] output) {
        List<LogicalType> types = new ArrayList<>(layout.type.getChildren());
        types.add(VarCharType.STRING_TYPE);
        this.readers = types.stream().map(RowUnpacker::reader).toArray(CellReader[]::new);
        this.arity = output.length;
        this.targets = new int[types.size()];
        Arrays.fill(targets, -1);
        for (int field = 0; field < output.length; field++) {
            if (output[field] >= 0) {
                targets[output[field]] = field;
            }
        }
    }

    /** The row keeps hold of the bytes. */
    public GenericRowData unpack(byte[] packed, int offset) {
        GenericRowData row = new GenericRowData(arity);
        Cells cells = new Cells(packed, offset, packed.length - offset);
        for (int i = 0; cells.next(); i++) {
            if (cells.length > 0 && targets[i] >= 0) {
                row.setField(targets[i], readers[i].read(cells));
            }
        }
        return row;
    }

    private static CellReader reader(LogicalType type) {
        Scalar scalar = Scalar.of(type, ZoneOffset.UTC);
        if (scalar != null) {
            return cells -> scalar.unpack(cells.bytes, cells.offset, cells.length);
        }
        CellReader[] parts =
                type.getChildren().stream().map(RowUnpacker::reader).toArray(CellReader[]::new);
        if (type instanceof RowType) {
            return cells -> GenericRowData.of(readAll(cells, parts));
        }
        if (type instanceof ArrayType) {
            return cells -> new GenericArrayData(readAll(cells, parts));
        }
        return cells -> {
            Object[] pairs = readAll(cells, parts);
            Map<Object, Object> map = new LinkedHashMap<>();
            for (int i = 0; i < pairs.length; i += 2) {
                map.put(pairs[i], pairs[i + 1]);
            }
            return new GenericMapData(map);
        };
    }

    /** Reads the cells within the current one, with the readers taking turns. */
    private static Object[] readAll(Cells outer, CellReader[] parts) {
        int count = 0;
        for (Cells cells = outer.inner(); cells.next(); ) {
            count++;
        }
        Object[] values = new Object[count];
        Cells cells = outer.inner();
        for (int i = 0, part = 0;
                cells.next();
                i++, part = part + 1 == parts.length ? 0 : part + 1) {
            if (cells.length > 0) {
                values[i] = parts[part].read(cells);
            }
        }
        return values;
    }
}
