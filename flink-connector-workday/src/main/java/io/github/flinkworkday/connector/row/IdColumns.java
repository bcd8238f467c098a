package io.github.flinkworkday.connector.row;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Which ids of an XML instance become fields of their own, each named {@code <field>_<type>}. */
@Internal
public final class IdColumns implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final IdColumns NONE = new IdColumns(List.of());

    /** Such as {@code WID} and {@code Employee_ID}. */
    public final List<String> types;

    private final Set<String> reportFields;

    /** For a report without a schema. */
    public IdColumns(List<String> types) {
        this(types, Set.of());
    }

    /**
     * @param reportFields the paths of the report's own fields, whose names no id takes
     */
    public IdColumns(List<String> types, Set<String> reportFields) {
        this.types = types.stream().distinct().collect(Collectors.toUnmodifiableList());
        this.reportFields = Set.copyOf(reportFields);
    }

    public static String name(String field, String type) {
        return field + "_" + type;
    }

    /** Whether this id of the field at a path becomes a field. */
    public boolean includes(String path, String type) {
        return !reportFields.contains(name(path, type));
    }

    /** Whether a column holds an id of the field at a path. */
    boolean isIdOf(String path, String column) {
        return types.stream()
                .anyMatch(type -> column.equals(name(path, type)) && includes(path, type));
    }
}
