package io.github.flinkworkday.incremental.sql;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A column of a warehouse table, with the type that Flink sees. */
@Internal
public final class Column implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final LogicalType type;
    private final String nativeType;
    private final boolean opaque;

    public Column(String name, LogicalType type, String nativeType, boolean opaque) {
        this.name = name;
        this.type = type;
        this.nativeType = nativeType;
        this.opaque = opaque;
    }

    public String name() {
        return name;
    }

    public LogicalType type() {
        return type;
    }

    public String nativeType() {
        return nativeType;
    }

    /** Whether Flink has no such type (a UUID, say), and sees the values as text. */
    public boolean isOpaque() {
        return opaque;
    }

    public boolean isNested() {
        return !type.getChildren().isEmpty();
    }

    public static RowType rowType(List<Column> columns) {
        return new RowType(
                false,
                columns.stream()
                        .map(column -> new RowType.RowField(column.name(), column.type()))
                        .collect(Collectors.toList()));
    }

    public static List<String> namesOf(Collection<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.toList());
    }
}
