package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.row.packing.GroupWriter;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The names of the fields that responses held, and within each group, of its fields. */
@Internal
public final class FieldTree implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Map<String, FieldTree> children = new LinkedHashMap<>();
    private boolean group;

    /** The names that a type declares. An instance's descriptor and ids are no fields. */
    public static FieldTree of(LogicalType type) {
        if (type instanceof ArrayType) {
            return of(((ArrayType) type).getElementType());
        }
        FieldTree tree = new FieldTree();
        if (type instanceof RowType) {
            for (RowType.RowField field : ((RowType) type).getFields()) {
                tree.children.put(field.getName(), of(field.getType()));
            }
        }
        if (Set.of(GroupWriter.DESCRIPTOR, GroupWriter.IDS).containsAll(tree.children.keySet())) {
            tree.children.clear();
        }
        return tree;
    }

    /** Every field, and those of a group as {@code group.field}. */
    public Set<String> paths() {
        Set<String> paths = new HashSet<>(children.keySet());
        for (Map.Entry<String, FieldTree> field : children.entrySet()) {
            field.getValue().paths().forEach(member -> paths.add(field.getKey() + "." + member));
        }
        return paths;
    }

    public Map<String, FieldTree> children() {
        return Collections.unmodifiableMap(children);
    }

    public void addAll(FieldTree other) {
        group |= other.group;
        other.children.forEach((name, tree) -> child(name).addAll(tree));
    }

    /** The type that holds this field without a schema: text, and a list of rows for a group. */
    public LogicalType asTextType() {
        return group && !children.isEmpty() ? new ArrayType(asTextRow()) : VarCharType.STRING_TYPE;
    }

    public RowType asTextRow() {
        List<RowType.RowField> fields = new ArrayList<>();
        children.forEach((name, tree) -> fields.add(new RowType.RowField(name, tree.asTextType())));
        return new RowType(fields);
    }

    public FieldTree child(String name) {
        return children.computeIfAbsent(name, absent -> new FieldTree());
    }

    public void markGroup() {
        group = true;
    }
}
