package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import javax.annotation.Nullable;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Flink's types in PostgreSQL. Arrays of scalars are arrays; other nested types are jsonb. */
final class PostgresTypes {
    private static final Pattern MODIFIERS = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
    private static final int MAX_TIMESTAMP_PRECISION = 6;
    private static final DecimalType UNBOUNDED_NUMERIC = new DecimalType(38, 18);

    private PostgresTypes() {}

    static boolean isNativeArray(LogicalType type) {
        return type instanceof ArrayType
                && ((ArrayType) type).getElementType().getChildren().isEmpty();
    }

    /** Spelled as {@code format_type} does. */
    static Optional<String> nativeType(LogicalType type) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return Optional.of("boolean");
            case TINYINT:
            case SMALLINT:
                return Optional.of("smallint");
            case INTEGER:
                return Optional.of("integer");
            case BIGINT:
                return Optional.of("bigint");
            case FLOAT:
                return Optional.of("real");
            case DOUBLE:
                return Optional.of("double precision");
            case DECIMAL:
                return Optional.of(
                        "numeric("
                                + ((DecimalType) type).getPrecision()
                                + ","
                                + ((DecimalType) type).getScale()
                                + ")");
            case CHAR:
            case VARCHAR:
                return Optional.of("text");
            case BINARY:
            case VARBINARY:
                return Optional.of("bytea");
            case DATE:
                return Optional.of("date");
            case TIME_WITHOUT_TIME_ZONE:
                return Optional.of("time without time zone");
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return timestamp(type, "timestamp without time zone");
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return timestamp(type, "timestamp with time zone");
            case ARRAY:
            case MAP:
            case ROW:
                return nested(type);
            default:
                return Optional.empty();
        }
    }

    private static Optional<String> timestamp(LogicalType type, String name) {
        return LogicalTypeChecks.getPrecision(type) > MAX_TIMESTAMP_PRECISION
                ? Optional.empty()
                : Optional.of(name);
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
        Matcher modifiers = MODIFIERS.matcher(nativeType);
        int size = modifiers.find() ? Integer.parseInt(modifiers.group(1)) : -1;
        int scale =
                size >= 0 && modifiers.group(2) != null ? Integer.parseInt(modifiers.group(2)) : 0;
        return Optional.ofNullable(scalar(modifiers.replaceFirst(""), size, scale));
    }

    private static @Nullable LogicalType scalar(String name, int size, int scale) {
        switch (name) {
            case "boolean":
                return new BooleanType();
            case "smallint":
                return new SmallIntType();
            case "integer":
                return new IntType();
            case "bigint":
                return new BigIntType();
            case "real":
                return new FloatType();
            case "double precision":
                return new DoubleType();
            case "numeric":
                return size < 0
                        ? UNBOUNDED_NUMERIC
                        : size > DecimalType.MAX_PRECISION || scale > size
                                ? null
                                : new DecimalType(size, scale);
            case "text":
            case "character varying":
                return new VarCharType(size < 0 ? VarCharType.MAX_LENGTH : size);
            case "bytea":
                return new VarBinaryType(VarBinaryType.MAX_LENGTH);
            case "date":
                return new DateType();
            case "time without time zone":
                return new TimeType(3);
            case "timestamp without time zone":
                return new TimestampType(size < 0 ? MAX_TIMESTAMP_PRECISION : size);
            case "timestamp with time zone":
                return new LocalZonedTimestampType(size < 0 ? MAX_TIMESTAMP_PRECISION : size);
            default:
                return null;
        }
    }
}
