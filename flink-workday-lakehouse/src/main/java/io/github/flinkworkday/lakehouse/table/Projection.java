package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.util.List;
import java.util.StringJoiner;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** SQL between the fields of a Parquet file and those of its table, which ids relate. */
final class Projection {
    private Projection() {}

    /**
     * A value of a file, with the names that the table has for its fields today. DuckDB would match
     * them by name.
     */
    static String of(String value, Type inFile, Type inTable) {
        if (inFile.isPrimitiveType() || inFile.equals(inTable)) {
            return value;
        } else if (inTable.isListType()) {
            return each(
                    value, inFile.asListType().fields().get(0), inTable.asListType().elementType());
        } else if (inTable.isMapType()) {
            return "map(%s, %s)"
                    .formatted(
                            each(
                                    "map_keys(" + value + ")",
                                    inFile.asMapType().fields().get(0),
                                    inTable.asMapType().keyType()),
                            each(
                                    "map_values(" + value + ")",
                                    inFile.asMapType().fields().get(1),
                                    inTable.asMapType().valueType()));
        }
        StringJoiner fields = new StringJoiner(", ");
        for (Types.NestedField field : inTable.asStructType().fields()) {
            Types.NestedField stored = inFile.asStructType().field(field.fieldId());
            fields.add(
                    quote(field.name())
                            + " := "
                            + (stored == null
                                    ? "NULL"
                                    : of(
                                            "struct_extract(%s, %s)"
                                                    .formatted(value, literal(stored.name())),
                                            stored.type(),
                                            field.type())));
        }
        return "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END".formatted(value, fields);
    }

    /** The entries of COPY's option FIELD_IDS. */
    static String fieldIds(List<Types.NestedField> fields) {
        return fields.stream()
                .map(
                        field ->
                                literal(field.name())
                                        + ": "
                                        + (field.type().isPrimitiveType()
                                                ? String.valueOf(field.fieldId())
                                                : "{__duckdb_field_id: %s, %s}"
                                                        .formatted(
                                                                field.fieldId(),
                                                                fieldIds(
                                                                        field.type()
                                                                                .asNestedType()
                                                                                .fields()))))
                .collect(joining(", "));
    }

    private static String each(String list, Types.NestedField inFile, Type inTable) {
        String element = TableName.OWN_PREFIX + inFile.fieldId();
        return "list_transform(%s, lambda %s: %s)"
                .formatted(list, element, of(element, inFile.type(), inTable));
    }
}
