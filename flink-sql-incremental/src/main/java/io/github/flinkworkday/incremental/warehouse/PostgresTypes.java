package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;

import java.util.Optional;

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
}
