package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.value.NestedValues;
import io.github.flinkworkday.incremental.warehouse.ScalarType;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.sql.Sql.literal;

/** Flink's types in PostgreSQL. Arrays of scalars are arrays; other nested types are jsonb. */
final class PostgresTypes {

    private PostgresTypes() {}

    static boolean isNativeArray(LogicalType type) {
        return type instanceof ArrayType
                && !NestedValues.isNested(((ArrayType) type).getElementType());
    }

    /** Spelled as {@code format_type} does. */
    static Optional<String> nativeType(LogicalType type) {
        return NestedValues.isNested(type)
                ? nested(type)
                : ScalarType.spell(type, scalar -> scalar.postgres);
    }

    private static Optional<String> nested(LogicalType type) {
        if (isNativeArray(type)) {
            return nativeType(((ArrayType) type).getElementType()).map(element -> element + "[]");
        }
        boolean nestedKey =
                type instanceof MapType && !((MapType) type).getKeyType().getChildren().isEmpty();
        boolean storable =
                type.getChildren().stream().allMatch(child -> nativeType(child).isPresent());
        return storable && !nestedKey ? Optional.of("jsonb") : Optional.empty();
    }

    static Optional<LogicalType> flinkType(String nativeType) {
        if (nativeType.endsWith("[]")) {
            return flinkType(nativeType.substring(0, nativeType.length() - 2)).map(ArrayType::new);
        }
        return ScalarType.parse(
                nativeType.replace("character varying", "text"), scalar -> scalar.postgres);
    }

    /**
     * A {@code jsonb} value with the field names of another type. It is left alone if it has them.
     */
    static String convert(String value, LogicalType from, LogicalType to, int depth) {
        if (!renamesOrDrops(from, to)) {
            return value;
        }
        String part = TableName.OWN_PREFIX + depth;
        String query;
        if (to instanceof RowType) {
            StringJoiner fields =
                    new StringJoiner(", ", "(NULL, NULL::jsonb), ", "")
                            .setEmptyValue("(NULL, NULL::jsonb)");
            for (RowType.RowField field : ((RowType) to).getFields()) {
                RowType.RowField old =
                        Widening.namesake(field.getName(), (RowType) to, (RowType) from)
                                .orElse(null);
                if (old != null) {
                    String member = "(" + value + " -> " + literal(old.getName()) + ")";
                    String converted = convert(member, old.getType(), field.getType(), depth + 1);
                    fields.add("(" + literal(field.getName()) + ", " + converted + ")");
                }
            }
            query =
                    String.format(
                            "SELECT COALESCE(jsonb_object_agg(k, v), '{}') FROM (VALUES %s) AS %s (k, v) WHERE v IS NOT NULL",
                            fields, part);
        } else {
            int last = to.getChildren().size() - 1;
            String element =
                    convert(
                            part + ".v",
                            from.getChildren().get(last),
                            to.getChildren().get(last),
                            depth + 1);
            query =
                    String.format(
                            to instanceof ArrayType
                                    ? "SELECT COALESCE(jsonb_agg(%s ORDER BY %s.n), '[]') FROM jsonb_array_elements(%s) WITH ORDINALITY AS %2$s (v, n)"
                                    : "SELECT COALESCE(jsonb_object_agg(%2$s.k, %1$s), '{}') FROM jsonb_each(%3$s) AS %2$s (k, v)",
                            element,
                            part,
                            value);
        }
        return String.format(
                "CASE WHEN jsonb_typeof(%1$s) <> 'null' THEN (%2$s) ELSE %1$s END", value, query);
    }

    private static boolean renamesOrDrops(LogicalType from, LogicalType to) {
        if (from instanceof RowType && to instanceof RowType) {
            RowType row = (RowType) to;
            for (RowType.RowField field : ((RowType) from).getFields()) {
                int index = row.getFieldIndex(field.getName());
                if (index < 0 || renamesOrDrops(field.getType(), row.getTypeAt(index))) {
                    return true;
                }
            }
            return false;
        }
        return from.getTypeRoot() == to.getTypeRoot()
                && IntStream.range(0, from.getChildren().size())
                        .anyMatch(
                                i ->
                                        renamesOrDrops(
                                                from.getChildren().get(i),
                                                to.getChildren().get(i)));
    }
}
