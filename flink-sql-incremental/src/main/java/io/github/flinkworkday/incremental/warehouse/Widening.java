package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Which changes of type lose nothing. */
@Internal
public final class Widening {
    private static final List<LogicalTypeRoot> INTEGERS =
            List.of(
                    LogicalTypeRoot.TINYINT,
                    LogicalTypeRoot.SMALLINT,
                    LogicalTypeRoot.INTEGER,
                    LogicalTypeRoot.BIGINT);

    private Widening() {}

    /** The narrowest nullable type that holds every value of both, if there is one. */
    public static Optional<LogicalType> common(LogicalType stored, LogicalType incoming) {
        return Optional.ofNullable(widen(stored.copy(true), incoming.copy(true)));
    }

    /** Whether every value of {@code incoming} is one of {@code stored}, NULLs aside. */
    public static boolean holds(LogicalType stored, LogicalType incoming) {
        LogicalType wanted = nullable(stored);
        return wanted.equals(widen(nullable(incoming), wanted))
                || (stored.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                        && incoming.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE));
    }

    /** The type with NULL allowed at every level, and text and bytes of any length. */
    public static LogicalType nullable(LogicalType type) {
        List<LogicalType> parts =
                type.getChildren().stream().map(Widening::nullable).collect(Collectors.toList());
        if (type instanceof ArrayType) {
            return new ArrayType(parts.get(0));
        } else if (type instanceof MapType) {
            return new MapType(parts.get(0), parts.get(1));
        } else if (type instanceof RowType) {
            return RowType.of(
                    parts.toArray(new LogicalType[0]),
                    ((RowType) type).getFieldNames().toArray(new String[0]));
        } else if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return VarCharType.STRING_TYPE;
        }
        return type.is(LogicalTypeFamily.BINARY_STRING)
                ? new VarBinaryType(VarBinaryType.MAX_LENGTH)
                : type.copy(true);
    }

    private static @Nullable LogicalType widen(LogicalType a, LogicalType b) {
        if (a.equals(b)) {
            return a;
        } else if (both(a, b, LogicalTypeFamily.INTEGER_NUMERIC)) {
            return INTEGERS.indexOf(a.getTypeRoot()) > INTEGERS.indexOf(b.getTypeRoot()) ? a : b;
        } else if (both(a, b, LogicalTypeFamily.EXACT_NUMERIC)) {
            int scale = Math.max(LogicalTypeChecks.getScale(a), LogicalTypeChecks.getScale(b));
            int precision = scale + Math.max(wholeDigits(a), wholeDigits(b));
            return precision > DecimalType.MAX_PRECISION ? null : new DecimalType(precision, scale);
        } else if (both(a, b, LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            return new DoubleType();
        } else if (both(a, b, LogicalTypeFamily.CHARACTER_STRING)) {
            return new VarCharType(
                    Math.max(
                            1,
                            Math.max(
                                    LogicalTypeChecks.getLength(a),
                                    LogicalTypeChecks.getLength(b))));
        } else if (both(a, b, LogicalTypeFamily.BINARY_STRING)) {
            return new VarBinaryType(
                    Math.max(
                            1,
                            Math.max(
                                    LogicalTypeChecks.getLength(a),
                                    LogicalTypeChecks.getLength(b))));
        } else if (a.is(LogicalTypeRoot.DATE) || b.is(LogicalTypeRoot.DATE)) {
            LogicalType other = a.is(LogicalTypeRoot.DATE) ? b : a;
            return other.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE) ? other : null;
        } else if (a.getTypeRoot() != b.getTypeRoot()) {
            return null;
        } else if (a.is(LogicalTypeFamily.DATETIME)) {
            return LogicalTypeChecks.getPrecision(a) >= LogicalTypeChecks.getPrecision(b) ? a : b;
        } else if (a instanceof ArrayType) {
            return child(a, b, 0).map(ArrayType::new).orElse(null);
        } else if (a instanceof MapType) {
            return child(a, b, 0)
                    .flatMap(key -> child(a, b, 1).map(value -> new MapType(key, value)))
                    .orElse(null);
        }
        return a instanceof RowType ? widenRow((RowType) a, (RowType) b) : null;
    }

    private static @Nullable LogicalType widenRow(RowType stored, RowType incoming) {
        Map<String, LogicalType> fields = new LinkedHashMap<>();
        stored.getFields()
                .forEach(field -> fields.put(field.getName(), field.getType().copy(true)));
        for (RowType.RowField field : incoming.getFields()) {
            Optional<LogicalType> type =
                    common(fields.getOrDefault(field.getName(), field.getType()), field.getType());
            if (type.isEmpty()) {
                return null;
            }
            fields.put(field.getName(), type.get());
        }
        return RowType.of(
                fields.values().toArray(new LogicalType[0]),
                fields.keySet().toArray(new String[0]));
    }

    private static Optional<LogicalType> child(LogicalType a, LogicalType b, int index) {
        return common(a.getChildren().get(index), b.getChildren().get(index));
    }

    private static boolean both(LogicalType a, LogicalType b, LogicalTypeFamily family) {
        return a.is(family) && b.is(family);
    }

    private static int wholeDigits(LogicalType type) {
        return LogicalTypeChecks.getPrecision(type) - LogicalTypeChecks.getScale(type);
    }
}
