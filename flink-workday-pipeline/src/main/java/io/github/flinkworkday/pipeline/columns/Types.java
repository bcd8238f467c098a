package io.github.flinkworkday.pipeline.columns;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Edits the types of a report's columns, down into groups. A path is written {@code Group.Field}.
 */
@Internal
public final class Types {
    static final LogicalType TEXT = VarCharType.STRING_TYPE;

    private Types() {}

    public static Map<String, LogicalType> fieldsOf(RowType row) {
        Map<String, LogicalType> fields = new LinkedHashMap<>();
        row.getFields().forEach(field -> fields.put(field.getName(), field.getType()));
        return fields;
    }

    public static RowType rowOf(Map<String, LogicalType> fields) {
        return RowType.of(
                fields.values().toArray(LogicalType[]::new),
                fields.keySet().toArray(String[]::new));
    }

    /** The paths of all columns and of the fields of their groups. */
    static List<String> paths(Map<String, LogicalType> fields) {
        List<String> paths = new ArrayList<>();
        fields.forEach(
                (name, type) -> {
                    paths.add(name);
                    if (elementOf(type) instanceof RowType group && !isInstance(group)) {
                        paths(fieldsOf(group)).forEach(member -> paths.add(name + "." + member));
                    }
                });
        return paths;
    }

    /** The path of the group that a field is a member of; empty for a column. */
    static String groupOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('.')));
    }

    /** Applies a change to each field and its path, innermost first. Empty leaves the field out. */
    static Map<String, LogicalType> edit(
            Map<String, LogicalType> fields,
            BiFunction<String, LogicalType, Optional<LogicalType>> change) {
        Map<String, LogicalType> edited = new LinkedHashMap<>();
        fields.forEach(
                (name, type) -> {
                    LogicalType inner = type;
                    if (elementOf(type) instanceof RowType group && !isInstance(group)) {
                        Map<String, LogicalType> members =
                                edit(
                                        fieldsOf(group),
                                        (path, member) -> change.apply(name + "." + path, member));
                        if (members.isEmpty()) {
                            return;
                        }
                        inner = withElement(type, rowOf(members));
                    }
                    change.apply(name, inner).ifPresent(kept -> edited.put(name, kept));
                });
        return edited;
    }

    /** The type with text in place of every value; lists and groups keep their shape. */
    static LogicalType asText(LogicalType type) {
        return withElement(
                type,
                elementOf(type) instanceof RowType group && !isInstance(group)
                        ? rowOf(
                                edit(
                                        fieldsOf(group),
                                        (path, member) -> Optional.of(asText(member))))
                        : TEXT);
    }

    /** The type with the members that a response had and it lacks, as text. */
    static LogicalType including(LogicalType type, LogicalType seen) {
        if (!(elementOf(type) instanceof RowType group) || isInstance(group)) {
            return type;
        }
        Map<String, LogicalType> members = fieldsOf(group);
        if (elementOf(seen) instanceof RowType shown) {
            fieldsOf(shown)
                    .forEach((name, member) -> members.merge(name, member, Types::including));
        }
        return withElement(type, rowOf(members));
    }

    /** Whether this is XML's descriptor with ids, which other formats carry as text. */
    static boolean isInstance(LogicalType type) {
        return type instanceof RowType row
                && row.getFieldNames().equals(List.of("descriptor", "ids"));
    }

    /** The members of a group or of a list of groups; none for any other type. */
    static Map<String, LogicalType> membersOf(@Nullable LogicalType type) {
        return type != null && elementOf(type) instanceof RowType group && !isInstance(group)
                ? fieldsOf(group)
                : Map.of();
    }

    /** The same type with other members, if it has any. */
    static LogicalType withMembers(LogicalType type, Map<String, LogicalType> members) {
        return members.isEmpty() ? type : withElement(type, rowOf(members));
    }

    private static LogicalType elementOf(LogicalType type) {
        return type instanceof ArrayType list ? list.getElementType() : type;
    }

    private static LogicalType withElement(LogicalType type, LogicalType element) {
        return type instanceof ArrayType ? new ArrayType(element) : element;
    }
}
