package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.row.cell.Cells;
import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.function.SerializableSupplier;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

import static java.util.Objects.requireNonNull;

/**
 * The people whose rows are passed over as they are decoded, so that none of their values is kept.
 */
@Internal
public final class ErasedPeople implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Half of a hash still tells any two people apart, and a table remembers many. */
    private static final int REMEMBERED_DIGITS = 32;

    private final Map<String, Set<String>> hashes;
    private final SerializableSupplier<String> secret;

    /**
     * @param hashes by column, each as {@link #remembered} gives it
     */
    ErasedPeople(Map<String, Set<String>> hashes, SerializableSupplier<String> secret) {
        this.hashes = Map.copyOf(hashes);
        this.secret = secret;
    }

    /** The part of a hash by which a person is remembered. */
    public static String remembered(String hash) {
        return hash.substring(0, REMEMBERED_DIGITS);
    }

    /** Tells their rows, for one thread. */
    public Predicate<PackedRow> among(RowLayout layout) {
        KeyedHash own = new KeyedHash(secret.get());
        Predicate<PackedRow> erased = row -> false;
        for (Map.Entry<String, Set<String>> column : hashes.entrySet()) {
            int position = layout.type.getFieldIndex(column.getKey());
            LogicalType type = layout.type.getTypeAt(position);
            Scalar scalar = requireNonNull(Scalar.of(type, layout.zone));
            UnaryOperator<String> hash = layout.isHashed(column.getKey()) ? text -> text : own::of;
            erased =
                    erased.or(
                            row -> {
                                String text = plainText(cellOf(row, position), scalar, row);
                                return text != null
                                        && column.getValue().contains(remembered(hash.apply(text)));
                            });
        }
        return erased;
    }

    private static Cells cellOf(PackedRow row, int position) {
        Cells cells = new Cells(row.bytes(), 0, row.length());
        for (int i = 0; i <= position; i++) {
            cells.next();
        }
        return cells;
    }

    /** A number is without the zeros that its type adds. */
    @Nullable
    private static String plainText(Cells cell, Scalar scalar, PackedRow row) {
        if (cell.length == 0) {
            return null;
        }
        Object value = scalar.unpack(row.bytes(), cell.offset, cell.length);
        return value instanceof DecimalData
                ? ((DecimalData) value).toBigDecimal().stripTrailingZeros().toPlainString()
                : value.toString();
    }
}
