package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.Cells;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.List;
import java.util.stream.Collectors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * The values of a partition, packed as the cells of their columns. As text, with a character for
 * each byte, they tell which partition a key is in.
 */
@Internal
public final class PartitionCells {
    private static final int DATE_LENGTH = "2025-01-31".length();

    private final RowLayout layout;

    /** The partition columns in the key's order. */
    private final List<String> columns;

    public PartitionCells(RowLayout layout) {
        this.layout = layout;
        this.columns =
                layout.key.stream()
                        .filter(layout.partitionColumns::contains)
                        .collect(Collectors.toList());
    }

    /** What {@link #inKey} gives for the keys of this partition. */
    public String of(List<String> partition) {
        Bytes cells = new Bytes();
        for (String column : columns) {
            byte[] value =
                    pack(layout, column, partition.get(layout.partitionColumns.indexOf(column)));
            cells.addCell(value, 0, value.length);
        }
        return new String(cells.array(), 0, cells.length(), ISO_8859_1);
    }

    /**
     * @param key its cells, with a character for each byte
     */
    public String inKey(String key) {
        byte[] bytes = key.getBytes(ISO_8859_1);
        Bytes chosen = new Bytes();
        Cells cells = new Cells(bytes, 0, bytes.length);
        for (int i = 0; cells.next(); i++) {
            if (columns.contains(layout.key.get(i))) {
                chosen.addCell(bytes, cells.offset, cells.length);
            }
        }
        return new String(chosen.array(), 0, chosen.length(), ISO_8859_1);
    }

    /** The bytes of one value. An error if the column cannot hold it. */
    public static byte[] pack(RowLayout layout, String column, String value) {
        LogicalType type = layout.type.getTypeAt(layout.type.getFieldIndex(column));
        Scalar scalar = requireNonNull(Scalar.of(type, layout.zone));
        byte[] text = value.getBytes(UTF_8);
        Bytes cell = new Bytes();
        // A date with an offset would be a second name for the same partition.
        boolean fits =
                scalar instanceof Scalar.Text
                        ? ((Scalar.Text) scalar).fits(text, 0, text.length)
                        : text.length == DATE_LENGTH;
        if (!fits || !scalar.pack(text, 0, text.length, cell)) {
            throw Errors.settings(
                    "The partition column %s is %s, which cannot hold the value %s. Declare it STRING, or change the value.",
                    column, type.asSummaryString(), Errors.quote(value));
        }
        return cell.copy();
    }
}
