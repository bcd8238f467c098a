package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.Cells;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import java.time.ZoneOffset;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

/** Packs a row anew for other columns, which are matched by name. */
@Internal
public final class RowConversion {
    private RowConversion() {}

    /** A column that is new, or whose new type cannot hold the old value, is NULL. */
    public static byte[] convert(byte[] row, RowType from, RowType to) {
        Bytes converted = new Bytes();
        for (RowType.RowField column : to.getFields()) {
            Bytes cell = new Bytes();
            int position = from.getFieldIndex(column.getName());
            Cells cells = new Cells(row, 0, row.length);
            for (int i = 0; i <= position; i++) {
                cells.next();
            }
            if (cells.length > 0) {
                convert(row, cells, from.getTypeAt(position), column.getType(), cell);
            }
            if (cell.length() == 0 && !column.getType().isNullable()) {
                throw Errors.failingJob(
                        Errors.settings(
                                "The column %s is declared NOT NULL, but a row that was stored under earlier columns has no value for it. Drop the NOT NULL, or empty the sink and start without state.",
                                column.getName()));
            }
            converted.addCell(cell);
        }
        return converted.copy();
    }

    private static void convert(
            byte[] row, Cells cell, LogicalType from, LogicalType to, Bytes out) {
        if (from.copy(true).equals(to.copy(true))
                || both(LogicalTypeFamily.CHARACTER_STRING, from, to)
                || (both(LogicalTypeFamily.DATETIME, from, to) && to.is(from.getTypeRoot()))) {
            out.add(row, cell.offset, cell.length);
        } else if (both(LogicalTypeFamily.NUMERIC, from, to)) {
            Object number = scalar(from).unpack(row, cell.offset, cell.length);
            byte[] text = number.toString().getBytes(US_ASCII);
            scalar(to).pack(text, 0, text.length, out);
        }
    }

    private static boolean both(LogicalTypeFamily family, LogicalType from, LogicalType to) {
        return from.is(family) && to.is(family);
    }

    private static Scalar scalar(LogicalType type) {
        return requireNonNull(Scalar.of(type, ZoneOffset.UTC));
    }
}
