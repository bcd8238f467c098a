package io.github.flinkworkday.incremental.value;

import io.github.flinkworkday.incremental.IncrementalLoadException;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** What a message calls a row: its key, or without one its first column. */
@Internal
public final class RowName {
    private static final int LONGEST_VALUE = 80;

    private final List<String> columns;
    private final boolean isKey;
    private final List<String> values;

    public RowName(List<String> columns, boolean isKey, List<String> values) {
        this.columns = columns;
        this.isKey = isKey;
        this.values = values;
    }

    /** The scalar columns by which the rows of a type are named. */
    public static List<String> columnsOf(RowType type, List<String> key) {
        return (key.isEmpty() ? type.getFieldNames() : key)
                .stream()
                        .filter(
                                name ->
                                        type.getFieldIndex(name) >= 0
                                                && !NestedValues.isNested(
                                                        type.getTypeAt(type.getFieldIndex(name))))
                        .limit(key.isEmpty() ? 1 : key.size())
                        .collect(Collectors.toList());
    }

    /** Names rows of a type. A name holds on to no part of its row. */
    public static Function<RowData, RowName> of(RowType type, List<String> key) {
        List<String> columns = columnsOf(type, key);
        int[] positions = columns.stream().mapToInt(type::getFieldIndex).toArray();
        return row -> {
            List<String> values = new ArrayList<>(positions.length);
            for (int position : positions) {
                Object value = NestedValues.field(type, row, position);
                values.add(
                        value == null
                                ? null
                                : Values.format(
                                        Values.toExternal(type.getTypeAt(position), value)));
            }
            return new RowName(columns, !key.isEmpty(), values);
        };
    }

    /** A failure of one of this row's values, in words that say which. */
    public IncrementalLoadException blame(String column, IncrementalLoadException failure) {
        return failure.after("Cannot store column '%s' of %s.", column, this).withColumn(column);
    }

    @Override
    public String toString() {
        if (columns.isEmpty()) {
            return "a row";
        }
        return String.format(
                isKey ? "the row with the key (%s) = (%s)" : "a row with (%s) = (%s)",
                String.join(", ", columns),
                values.stream().map(RowName::shown).collect(joining(", ")));
    }

    private static String shown(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        return Values.printable(
                value.codePointCount(0, value.length()) <= LONGEST_VALUE
                        ? value
                        : value.substring(0, value.offsetByCodePoints(0, LONGEST_VALUE)) + "...");
    }
}
