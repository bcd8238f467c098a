package io.github.flinkworkday.incremental.destination;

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

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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

    /**
     * The narrowest nullable type that holds every value of both, if there is one. A field whose
     * name differs only in letter case is the same field, and is spelled as in the first.
     */
    public static Optional<LogicalType> common(LogicalType stored, LogicalType incoming) {
        return Optional.ofNullable(widen(stored.copy(true), incoming.copy(true)));
    }

    /** Whether every value of {@code incoming} is one of {@code stored}, NULLs aside. */
    public static boolean holds(LogicalType stored, LogicalType incoming) {
        LogicalType wanted = nullable(stored);
        return wanted.equals(widen(respelled(nullable(incoming), wanted), wanted))
                || (stored.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                        && incoming.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE));
    }

    /**
     * As {@link #holds}, but for the fields that only one of the two has, at any depth and in any
     * order.
     */
    public static boolean holdsSharedFields(LogicalType wanted, LogicalType given) {
        if (wanted.getTypeRoot() != given.getTypeRoot() || given.getChildren().isEmpty()) {
            return holds(wanted, given);
        } else if (given instanceof RowType) {
            for (RowType.RowField field : ((RowType) given).getFields()) {
                Optional<RowType.RowField> other =
                        namesake(field.getName(), (RowType) given, (RowType) wanted);
                if (other.isPresent()
                        && !holdsSharedFields(other.get().getType(), field.getType())) {
                    return false;
                }
            }
            return true;
        }
        List<LogicalType> parts = given.getChildren();
        return IntStream.range(0, parts.size())
                .allMatch(i -> holdsSharedFields(wanted.getChildren().get(i), parts.get(i)));
    }

    /**
     * Which of the {@code others} is the same as one of the {@code names}: the one that is spelled
     * alike, or else one that differs in letter case alone, if neither has another such partner.
     */
    public static Optional<String> namesake(
            String name, Collection<String> names, Collection<String> others) {
        if (others.contains(name)) {
            return Optional.of(name);
        }
        List<String> candidates =
                others.stream()
                        .filter(other -> other.equalsIgnoreCase(name) && !names.contains(other))
                        .collect(Collectors.toList());
        boolean rivalled =
                names.stream()
                                .filter(
                                        rival ->
                                                rival.equalsIgnoreCase(name)
                                                        && !others.contains(rival))
                                .count()
                        > 1;
        return candidates.size() == 1 && !rivalled
                ? Optional.of(candidates.get(0))
                : Optional.empty();
    }

    public static Optional<RowType.RowField> namesake(String field, RowType own, RowType other) {
        return namesake(field, own.getFieldNames(), other.getFieldNames())
                .map(name -> other.getFields().get(other.getFieldIndex(name)));
    }

    /** A nullable type, with its fields spelled as their namesakes in another are. */
    private static LogicalType respelled(LogicalType type, LogicalType model) {
        List<LogicalType> parts = type.getChildren();
        if (type.getTypeRoot() != model.getTypeRoot()) {
            return type;
        } else if (type instanceof ArrayType) {
            return new ArrayType(respelled(parts.get(0), model.getChildren().get(0)));
        } else if (type instanceof MapType) {
            return new MapType(parts.get(0), respelled(parts.get(1), model.getChildren().get(1)));
        } else if (!(type instanceof RowType)) {
            return type;
        }
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField field : ((RowType) type).getFields()) {
            RowType.RowField other =
                    namesake(field.getName(), (RowType) type, (RowType) model).orElse(field);
            fields.add(
                    new RowType.RowField(
                            other.getName(), respelled(field.getType(), other.getType())));
        }
        return new RowType(fields);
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
            return new VarCharType(longer(a, b));
        } else if (both(a, b, LogicalTypeFamily.BINARY_STRING)) {
            return new VarBinaryType(longer(a, b));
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
            String name = namesake(field.getName(), incoming, stored).orElse(field).getName();
            Optional<LogicalType> type =
                    common(fields.getOrDefault(name, field.getType()), field.getType());
            if (type.isEmpty()) {
                return null;
            }
            fields.put(name, type.get());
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

    private static int longer(LogicalType a, LogicalType b) {
        return Math.max(
                1, Math.max(LogicalTypeChecks.getLength(a), LogicalTypeChecks.getLength(b)));
    }

    /**
     * Whether a number gains decimals at the cost of whole digits, which loses nothing if the
     * stored values are small enough.
     */
    public static boolean gainsDecimals(LogicalType stored, LogicalType incoming) {
        return stored.is(LogicalTypeRoot.DECIMAL)
                && incoming.is(LogicalTypeRoot.DECIMAL)
                && LogicalTypeChecks.getScale(incoming) > LogicalTypeChecks.getScale(stored);
    }
}
