package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The scalar types that both warehouses have, spelled as their catalogs do. */
@Internal
public enum ScalarType {
    BOOLEAN(new BooleanType(), "BOOLEAN", "boolean", 16),
    // Before TINYINT, so that it is what PostgreSQL's smallint reads as.
    SMALLINT(new SmallIntType(), "SMALLINT", "smallint", 21),
    TINYINT(new TinyIntType(), "TINYINT", "smallint", 21),
    INTEGER(new IntType(), "INTEGER", "integer", 23),
    BIGINT(new BigIntType(), "BIGINT", "bigint", 20),
    FLOAT(new FloatType(), "FLOAT", "real", 700),
    DOUBLE(new DoubleType(), "DOUBLE", "double precision", 701),
    DECIMAL(new DecimalType(38, 18), "DECIMAL", "numeric", 1700),
    TEXT(VarCharType.STRING_TYPE, "VARCHAR", "text", 25),
    BYTES(new VarBinaryType(VarBinaryType.MAX_LENGTH), "BLOB", "bytea", 17),
    DATE(new DateType(), "DATE", "date", 1082),
    TIME(new TimeType(3), "TIME", "time without time zone", 1083),
    TIMESTAMP(new TimestampType(6), "TIMESTAMP", "timestamp without time zone", 1114),
    INSTANT(
            new LocalZonedTimestampType(6),
            "TIMESTAMP WITH TIME ZONE",
            "timestamp with time zone",
            1184);

    private static final Pattern MODIFIERS = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
    private static final int MICROSECONDS = 6;

    /** What Flink sees where the warehouse names no size. */
    @SuppressWarnings("ImmutableEnumChecker") // Flink's types never change.
    private final LogicalType unsized;

    public final String duckDb;
    public final String postgres;
    public final int postgresOid;

    ScalarType(LogicalType unsized, String duckDb, String postgres, int postgresOid) {
        this.unsized = unsized;
        this.duckDb = duckDb;
        this.postgres = postgres;
        this.postgresOid = postgresOid;
    }

    public static boolean needsNanoseconds(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP)
                && LogicalTypeChecks.getPrecision(type) > MICROSECONDS;
    }

    /** The one that holds every value of a Flink type. */
    public static Optional<ScalarType> of(LogicalType type) {
        if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return Optional.of(TEXT);
        } else if (type.is(LogicalTypeFamily.BINARY_STRING)) {
            return Optional.of(BYTES);
        }
        return Arrays.stream(values())
                .filter(scalar -> type.is(scalar.unsized.getTypeRoot()) && !needsNanoseconds(type))
                .findFirst();
    }

    /** A Flink type in the words of the warehouse whose {@code names} are given. */
    public static Optional<String> spell(LogicalType type, Function<ScalarType, String> names) {
        String size =
                type instanceof DecimalType
                        ? "("
                                + ((DecimalType) type).getPrecision()
                                + ","
                                + ((DecimalType) type).getScale()
                                + ")"
                        : "";
        return of(type).map(scalar -> names.apply(scalar) + size);
    }

    /** The reverse of {@link #spell}, also for sizes that only other programs declare. */
    public static Optional<LogicalType> parse(
            String nativeType, Function<ScalarType, String> names) {
        Matcher modifiers = MODIFIERS.matcher(nativeType);
        int size = modifiers.find() ? Integer.parseInt(modifiers.group(1)) : -1;
        int scale =
                size >= 0 && modifiers.group(2) != null ? Integer.parseInt(modifiers.group(2)) : 0;
        String name = modifiers.replaceFirst("");
        return Arrays.stream(values())
                .filter(scalar -> names.apply(scalar).equals(name))
                .findFirst()
                .flatMap(
                        scalar ->
                                size < 0 ? Optional.of(scalar.unsized) : scalar.sized(size, scale));
    }

    private Optional<LogicalType> sized(int size, int scale) {
        switch (this) {
            case DECIMAL:
                return size > DecimalType.MAX_PRECISION || scale > size
                        ? Optional.empty()
                        : Optional.of(new DecimalType(size, scale));
            case TEXT:
                return Optional.of(new VarCharType(size));
            case TIMESTAMP:
                return Optional.of(new TimestampType(size));
            case INSTANT:
                return Optional.of(new LocalZonedTimestampType(size));
            default:
                return Optional.of(unsized);
        }
    }
}
