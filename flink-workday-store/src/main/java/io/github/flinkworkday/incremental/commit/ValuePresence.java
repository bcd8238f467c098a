package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Dialect;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.List;

import static java.util.stream.Collectors.joining;

/** A column, or a field within it, and the condition for a row to have a value there. */
@Internal
public final class ValuePresence {
    private final Dialect dialect;
    private final Column column;
    private final List<RowType.RowField> within;

    private ValuePresence(Dialect dialect, Column column, List<RowType.RowField> within) {
        this.dialect = dialect;
        this.column = column;
        this.within = within;
    }

    public static ValuePresence of(Dialect dialect, Column column) {
        return new ValuePresence(dialect, column, List.of());
    }

    /** The fields within this one, at any depth. */
    public List<ValuePresence> members() {
        LogicalType element =
                elementOf(
                        within.isEmpty() ? column.type() : within.get(within.size() - 1).getType());
        List<ValuePresence> members = new ArrayList<>();
        if (element instanceof RowType) {
            for (RowType.RowField field : ((RowType) element).getFields()) {
                List<RowType.RowField> path = new ArrayList<>(within);
                path.add(field);
                ValuePresence member = new ValuePresence(dialect, column, path);
                members.add(member);
                members.addAll(member.members());
            }
        }
        return members;
    }

    /** As {@code column.field}. */
    public String name() {
        return column.name()
                + within.stream().map(field -> "." + field.getName()).collect(joining());
    }

    /**
     * The condition, given an expression for the whole column. In a list, one element is enough.
     */
    public String in(String value) {
        return in(value, column.type(), 0);
    }

    private String in(String value, LogicalType type, int depth) {
        if (depth == within.size()) {
            return "(" + value + ") IS NOT NULL";
        }
        RowType.RowField field = within.get(depth);
        if (!(type instanceof ArrayType)) {
            return in(dialect.fieldOf(value, field), field.getType(), depth + 1);
        }
        String alias = "e" + depth;
        return String.format(
                "EXISTS (SELECT 1 FROM %s AS %s (element) WHERE %s)",
                dialect.elementsOf(value, type),
                alias,
                in(dialect.fieldOf(alias + ".element", field), field.getType(), depth + 1));
    }

    private static LogicalType elementOf(LogicalType type) {
        return type instanceof ArrayType ? ((ArrayType) type).getElementType() : type;
    }
}
