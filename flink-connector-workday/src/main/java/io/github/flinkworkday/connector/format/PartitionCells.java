package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/** The values of a partition, packed as the cells of their columns. */
@Internal
public final class PartitionCells {
    private static final int DATE_LENGTH = "2025-01-31".length();

    private PartitionCells() {}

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
