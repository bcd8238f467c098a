package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.annotation.Internal;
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
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeDuplicator;

import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Flink's types in a lake, and back. Everything may be NULL, and text has no length. */
@Internal
public final class LakeTypes {
    private static final int MICROSECONDS = 6;

    private LakeTypes() {}

    /** Of columns as they are stored. Throws for one that the format can't take. */
    public static Schema schemaOf(RowType columns, Format format) {
        List<Types.NestedField> fields = new ArrayList<>();
        for (RowType.RowField column : columns.getFields()) {
            try {
                fields.add(field(column, format));
            } catch (IncrementalLoadException e) {
                throw e.after("Cannot store column '%s'.", column.getName())
                        .withColumn(column.getName());
            }
        }
        return new Schema(
                TypeUtil.assignFreshIds(
                                Types.StructType.of(fields), new AtomicInteger()::incrementAndGet)
                        .asStructType()
                        .fields());
    }

    /** The type in which a new column of this one is stored. Spark reads no time of day. */
    public static LogicalType storedAs(LogicalType type, Format format) {
        return toFlink(toLake(type.accept(new TimeAsText()), format));
    }

    /**
     * Whether a stored column is one for values of this type. It may have a type that new columns
     * don't get, if another engine or release 0.2.0 made it.
     */
    public static boolean isFor(LogicalType stored, LogicalType type, Format format) {
        if (stored.getTypeRoot() != type.getTypeRoot()) {
            return storedAs(type, format).equals(stored);
        } else if (stored.is(LogicalTypeFamily.CONSTRUCTED)) {
            return haveSameFields(stored, type)
                    && IntStream.range(0, stored.getChildren().size())
                            .allMatch(
                                    i ->
                                            isFor(
                                                    stored.getChildren().get(i),
                                                    type.getChildren().get(i),
                                                    format));
        }
        return toLake(type, format).equals(toLake(stored, format));
    }

    private static boolean haveSameFields(LogicalType one, LogicalType other) {
        return !(one instanceof RowType row)
                || row.getFieldNames().equals(((RowType) other).getFieldNames());
    }

    private static final class TimeAsText extends LogicalTypeDuplicator {
        @Override
        public LogicalType visit(TimeType time) {
            return VarCharType.STRING_TYPE;
        }
    }

    public static RowType rowTypeOf(Schema schema) {
        return (RowType) toFlink(schema.asStruct());
    }

    public static LogicalType toFlink(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN -> new BooleanType();
            case INTEGER -> new IntType();
            case LONG -> new BigIntType();
            case FLOAT -> new FloatType();
            case DOUBLE -> new DoubleType();
            case DECIMAL ->
                    new DecimalType(
                            ((Types.DecimalType) type).precision(),
                            ((Types.DecimalType) type).scale());
            case STRING -> VarCharType.STRING_TYPE;
            case BINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
            case DATE -> new DateType();
            case TIME -> new TimeType(3);
            case TIMESTAMP ->
                    ((Types.TimestampType) type).shouldAdjustToUTC()
                            ? new LocalZonedTimestampType(MICROSECONDS)
                            : new TimestampType(MICROSECONDS);
            case LIST -> new ArrayType(toFlink(type.asListType().elementType()));
            case MAP ->
                    new MapType(
                            toFlink(type.asMapType().keyType()),
                            toFlink(type.asMapType().valueType()));
            case STRUCT ->
                    new RowType(
                            type.asStructType().fields().stream()
                                    .map(
                                            field ->
                                                    new RowType.RowField(
                                                            field.name(), toFlink(field.type())))
                                    .toList());
            default -> throw unsupported(type);
        };
    }

    /** For a column that someone else has added. */
    public static IncrementalLoadException unsupported(Object type) {
        return invalid(
                "The table has a column of type %s, which flink-workday does not support. Nothing was changed. Keep that column in another table: in Iceberg drop it, and in Delta Lake restore the version before it was added.",
                type);
    }

    private static Types.NestedField field(RowType.RowField field, Format format) {
        if (!format.takesFieldName(field.getName())) {
            throw invalid(
                            "%s takes no space and none of ,;{}()= in the name '%s'.",
                            format, field.getName())
                    .withRemedy(Remedy.RENAME_COLUMN);
        }
        return Types.NestedField.optional(0, field.getName(), toLake(field.getType(), format));
    }

    private static Type toLake(LogicalType type, Format format) {
        if (type.is(LogicalTypeFamily.TIMESTAMP)
                && LogicalTypeChecks.getPrecision(type) > MICROSECONDS) {
            throw unfit(type, format);
        }
        IntFunction<Type> child = i -> toLake(type.getChildren().get(i), format);
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> Types.BooleanType.get();
            case TINYINT, SMALLINT, INTEGER -> Types.IntegerType.get();
            case BIGINT -> Types.LongType.get();
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DECIMAL ->
                    Types.DecimalType.of(
                            LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
            case CHAR, VARCHAR -> Types.StringType.get();
            case BINARY, VARBINARY -> Types.BinaryType.get();
            case DATE -> Types.DateType.get();
            case TIME_WITHOUT_TIME_ZONE -> Types.TimeType.get();
            case TIMESTAMP_WITHOUT_TIME_ZONE -> Types.TimestampType.withoutZone();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Types.TimestampType.withZone();
            case ARRAY -> Types.ListType.ofOptional(0, child.apply(0));
            case MAP -> Types.MapType.ofOptional(0, 0, child.apply(0), child.apply(1));
            case ROW ->
                    Types.StructType.of(
                            ((RowType) type)
                                    .getFields().stream()
                                            .map(field -> field(field, format))
                                            .toList());
            default -> throw unfit(type, format);
        };
    }

    private static IncrementalLoadException unfit(LogicalType type, Format format) {
        return invalid("%s has no type for %s.", format, type.copy(true))
                .withRemedy(Remedy.CAST_COLUMN);
    }
}
