package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TinyIntType;

import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

import static java.util.Objects.requireNonNull;

/** Delta's types as Iceberg's, in which this module thinks, and back. */
final class DeltaTypes {
    private static final Map<Type, DataType> SCALARS =
            Map.of(
                    Types.BooleanType.get(), BooleanType.BOOLEAN,
                    Types.IntegerType.get(), IntegerType.INTEGER,
                    Types.LongType.get(), LongType.LONG,
                    Types.FloatType.get(), FloatType.FLOAT,
                    Types.DoubleType.get(), DoubleType.DOUBLE,
                    Types.StringType.get(), StringType.STRING,
                    Types.BinaryType.get(), BinaryType.BINARY,
                    Types.DateType.get(), DateType.DATE,
                    Types.TimestampType.withZone(), TimestampType.TIMESTAMP,
                    Types.TimestampType.withoutZone(), TimestampNTZType.TIMESTAMP_NTZ);

    /** Other engines add these. Iceberg's types, like Parquet's, have them as integers. */
    private static final Map<DataType, LogicalType> NARROW_INTEGERS =
            Map.of(ByteType.BYTE, new TinyIntType(), ShortType.SHORT, new SmallIntType());

    private DeltaTypes() {}

    static Schema schemaOf(StructType columns) {
        return new Schema(
                TypeUtil.assignFreshIds(fromDelta(columns), new AtomicInteger()::incrementAndGet)
                        .asStructType()
                        .fields());
    }

    static RowType rowTypeOf(StructType columns) {
        return new RowType(
                columns.fields().stream()
                        .map(
                                field ->
                                        new RowType.RowField(
                                                field.getName(), toFlink(field.getDataType())))
                        .toList());
    }

    /** A stored column that stays as it is keeps its comment. */
    static StructType structOf(RowType columns, StructType stored) {
        List<StructField> fields = new ArrayList<>();
        for (Types.NestedField column : LakeTypes.schemaOf(columns, Format.DELTA).columns()) {
            LogicalType type = columns.getTypeAt(fields.size());
            int index = stored.indexOf(column.name());
            boolean stays = index >= 0 && toFlink(stored.at(index).getDataType()).equals(type);
            fields.add(
                    stays
                            ? stored.at(index)
                            : new StructField(column.name(), toDelta(column.type()), true));
        }
        return new StructType(fields);
    }

    static boolean takesBounds(DataType type) {
        return !NARROW_INTEGERS.containsKey(type) && DeltaStatistics.hasBounds(fromDelta(type));
    }

    private static LogicalType toFlink(DataType type) {
        if (type instanceof ArrayType list) {
            return new org.apache.flink.table.types.logical.ArrayType(
                    toFlink(list.getElementType()));
        } else if (type instanceof MapType map) {
            return new org.apache.flink.table.types.logical.MapType(
                    toFlink(map.getKeyType()), toFlink(map.getValueType()));
        } else if (type instanceof StructType struct) {
            return rowTypeOf(struct);
        }
        return NARROW_INTEGERS.getOrDefault(type, LakeTypes.toFlink(fromDelta(type)));
    }

    private static DataType toDelta(Type type) {
        return switch (type.typeId()) {
            case DECIMAL ->
                    new DecimalType(
                            ((Types.DecimalType) type).precision(),
                            ((Types.DecimalType) type).scale());
            case LIST -> new ArrayType(toDelta(type.asListType().elementType()), true);
            case MAP ->
                    new MapType(
                            toDelta(type.asMapType().keyType()),
                            toDelta(type.asMapType().valueType()),
                            true);
            case STRUCT ->
                    new StructType(
                            type.asStructType().fields().stream()
                                    .map(
                                            field ->
                                                    new StructField(
                                                            field.name(),
                                                            toDelta(field.type()),
                                                            true))
                                    .toList());
            default -> requireNonNull(SCALARS.get(type));
        };
    }

    private static Type fromDelta(DataType type) {
        if (NARROW_INTEGERS.containsKey(type)) {
            return Types.IntegerType.get();
        } else if (type instanceof DecimalType decimal) {
            return Types.DecimalType.of(decimal.getPrecision(), decimal.getScale());
        } else if (type instanceof ArrayType list) {
            return Types.ListType.ofOptional(0, fromDelta(list.getElementType()));
        } else if (type instanceof MapType map) {
            return Types.MapType.ofOptional(
                    0, 0, fromDelta(map.getKeyType()), fromDelta(map.getValueType()));
        } else if (type instanceof StructType struct) {
            return Types.StructType.of(
                    struct.fields().stream()
                            .map(
                                    field ->
                                            Types.NestedField.builder()
                                                    .withId(0)
                                                    .withName(field.getName())
                                                    .ofType(fromDelta(field.getDataType()))
                                                    .isOptional(field.isNullable())
                                                    .build())
                            .toList());
        }
        return SCALARS.entrySet().stream()
                .filter(scalar -> scalar.getValue().equals(type))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> LakeTypes.unsupported(type));
    }
}
