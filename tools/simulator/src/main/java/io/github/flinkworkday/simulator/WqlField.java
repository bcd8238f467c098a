package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A field that a query can name, and how to get its value from a row. */
record WqlField(Column column, Reader reader) {
    /** Gives null for an empty field. */
    interface Reader {
        @Nullable
        Object read(ReportRow row);
    }

    static WqlField of(Column column) {
        return new WqlField(column, row -> row.get(column.name()));
    }

    static WqlField find(List<WqlField> fields, String alias) {
        if (alias.contains(".")) {
            throw Refusal.invalidQuery(
                    "Invalid WQL syntax at or near '" + alias + "'. Put related fields in braces.");
        }
        for (WqlField field : fields) {
            if (field.alias().equals(alias)) {
                return field;
            }
        }
        throw Refusal.invalidQuery(
                "Enter a valid report field. This field is invalid: " + alias + ".");
    }

    String alias() {
        return column.name();
    }

    @Nullable
    Object read(ReportRow row) {
        return reader.read(row);
    }

    boolean holdsInstances() {
        return List.of(Column.Type.INSTANCE, Column.Type.MULTI_INSTANCE, Column.Type.GROUP)
                .contains(column.type());
    }

    /** The fields of the related object: a group's members, or an instance's types of id. */
    List<WqlField> related() {
        if (column.type() == Column.Type.GROUP) {
            return column.members().stream().map(WqlField::of).toList();
        }
        if (!holdsInstances()) {
            return List.of();
        }
        return Stream.concat(
                        Stream.of(DataSource.WORKDAY_ID),
                        column.idTypes().stream().filter(type -> !type.equals("WID")))
                .map(Column::text)
                .map(WqlField::of)
                .toList();
    }

    /** A member of this field's value, as the row from which {@link #related} fields read. */
    static ReportRow asRow(Object member) {
        return member instanceof Instance instance
                ? ReportRow.from(instance.ids()).with(DataSource.WORKDAY_ID, instance.wid())
                : (ReportRow) member;
    }

    /** A member of this field's value. That of a group is named by its values. */
    static Instance asInstance(Object member) {
        if (member instanceof ReportRow row) {
            return Instance.of(
                    row.toMap().values().stream()
                            .map(TypedValues::text)
                            .collect(Collectors.joining(" ")));
        }
        return (Instance) member;
    }
}
