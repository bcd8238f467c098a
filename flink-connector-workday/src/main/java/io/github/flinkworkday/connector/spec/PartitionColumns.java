package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.PartitionCells;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.update.Axis;

import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns that the values of a partition fill. */
final class PartitionColumns {
    private final List<Axis> axes;
    final List<String> names;

    PartitionColumns(List<Axis> axes) {
        this.axes = axes.stream().filter(axis -> axis.column != null).collect(Collectors.toList());
        this.names = this.axes.stream().map(axis -> axis.column).collect(Collectors.toList());
    }

    /** Those that are not declared come last. */
    RowType addedTo(RowType columns) {
        List<RowType.RowField> fields = new ArrayList<>(columns.getFields());
        for (int i = 0; i < names.size(); i++) {
            if (columns.getFieldIndex(names.get(i)) < 0) {
                fields.add(
                        new RowType.RowField(
                                names.get(i),
                                axes.get(i).dated ? new DateType() : VarCharType.STRING_TYPE));
            }
        }
        return new RowType(columns.isNullable(), fields);
    }

    /** A table without a key gets none. */
    List<String> addedTo(List<String> key) {
        return key.isEmpty()
                ? key
                : Stream.concat(key.stream(), names.stream())
                        .distinct()
                        .collect(Collectors.toList());
    }

    /** For an interface whose rows can have no other columns than the user wrote. */
    void requireDeclared(RowType columns, List<String> key) {
        for (String name : names) {
            if (columns.getFieldIndex(name) < 0) {
                throw Errors.settings(
                        "The partition column %s is not a column of the table. Declare it DATE or STRING.%s",
                        Errors.quote(name), Errors.didYouMean(name, columns.getFieldNames()));
            }
            if (!key.isEmpty() && !key.contains(name)) {
                throw Errors.settings(
                        "The partition column %s is not in the primary key, so the rows of one partition would replace those of another. Add it.",
                        name);
            }
        }
    }

    RowLayout filledIn(RowLayout layout) {
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            LogicalType type = layout.type.getTypeAt(layout.type.getFieldIndex(name));
            if (!type.is(LogicalTypeRoot.DATE) && !type.is(LogicalTypeFamily.CHARACTER_STRING)) {
                throw Errors.settings(
                        "The partition column %s is %s, but must be DATE or STRING.",
                        name, type.asSummaryString());
            }
            if (layout.hashed.contains(name)) {
                throw Errors.settings(
                        "The partition column %s cannot be hashed, since its values stand in options and logs. Take it out of 'hash-columns'.",
                        name);
            }
            axes.get(i).listed.forEach(value -> PartitionCells.pack(layout, name, value));
        }
        return layout.partitionedBy(names);
    }
}
