package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.row.Misfit;
import io.github.flinkworkday.connector.row.PackedRow;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** A row that was set aside, because a value does not fit its column or its key is missing. */
@Internal
public final class BadRow implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_VALUE = 1000;

    /**
     * The key's columns as ordinary Java values. Null if the table has no key, or this row has none
     * that fits.
     */
    @Nullable public final List<Object> key;

    /** As in {@code ID='7'}. Empty if {@link #key} is null. */
    public final String keyText;

    /** The path of the column at fault, as in {@code group.field}. */
    public final String column;

    /** A clause, such as "the key column ID has no value". */
    public final String reason;

    /** Its first 1,000 characters. Null if it is missing, hashed or no valid text. */
    @Nullable public final String value;

    /** Null if the table has no cursor column, or this row has no value that fits it. */
    @Nullable public final Point cursor;

    /**
     * Whether its cursor column is empty, as against unreadable. Such a row comes with every range.
     */
    public final boolean undated;

    /** A value for each of the shape's axes. */
    public final List<String> partition;

    BadRow(
            PackedRow row,
            Misfit misfit,
            RowLayout layout,
            @Nullable Point cursor,
            List<String> partition) {
        this.key = layout.key.stream().anyMatch(misfit::spoils) ? null : row.keyValues();
        this.keyText = key == null ? "" : row.describeKey();
        this.column = misfit.column;
        this.reason = misfit.reason;
        this.value = misfit.value == null ? null : shortened(misfit.value);
        this.cursor = cursor;
        this.undated = cursor == null && layout.cursor != null && !misfit.spoils(layout.cursor);
        this.partition = partition;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BadRow && ((BadRow) other).fields().equals(fields());
    }

    @Override
    public int hashCode() {
        return fields().hashCode();
    }

    /** As in "in the row with ID='7', the column...". */
    @Override
    public String toString() {
        return "in " + (key == null ? "a row" : "the row with " + keyText) + ", " + reason;
    }

    private List<Object> fields() {
        return Arrays.asList(key, column, reason, value, cursor, partition);
    }

    private static String shortened(String text) {
        return text.substring(
                0,
                text.offsetByCodePoints(
                        0, Math.min(LONGEST_VALUE, text.codePointCount(0, text.length()))));
    }
}
