package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.NewFile;

import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.statistics.DataFileStatistics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The bounds by which readers skip a file, for the types that JSON carries exactly. */
final class DeltaStatistics {
    private static final Set<TypeID> BOUNDED =
            EnumSet.of(
                    TypeID.INTEGER,
                    TypeID.LONG,
                    TypeID.DECIMAL,
                    TypeID.DATE,
                    TypeID.STRING,
                    TypeID.TIMESTAMP);

    private static final long MICROS_PER_MILLI = 1000;

    /** A later time would have a year of five digits. Readers add a millisecond to upper bounds. */
    private static final long LAST_MILLI = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

    private DeltaStatistics() {}

    static boolean hasBounds(Type type) {
        return BOUNDED.contains(type.typeId());
    }

    /** Of some columns. Parquet's writer may have left out a bound, as of long text. */
    static DataFileStatistics of(NewFile file, Schema schema, List<String> columns) {
        Metrics metrics =
                ParquetUtil.footerMetrics(
                        file.footer(),
                        Stream.empty(),
                        MetricsConfig.getDefault(),
                        MappingUtil.create(schema));
        Map<Column, Literal> least = new HashMap<>();
        Map<Column, Literal> greatest = new HashMap<>();
        Map<Column, Long> nulls = new HashMap<>();
        for (Types.NestedField field : schema.columns()) {
            if (!columns.contains(field.name()) || !hasBounds(field.type())) {
                continue;
            }
            Column column = new Column(field.name());
            ByteBuffer lower = metrics.lowerBounds().get(field.fieldId());
            ByteBuffer upper = metrics.upperBounds().get(field.fieldId());
            if (lower != null && upper != null) {
                least.put(column, literal(field.type(), lower, 0));
                greatest.put(column, literal(field.type(), upper, MICROS_PER_MILLI - 1));
            }
            Optional.ofNullable(metrics.nullValueCounts().get(field.fieldId()))
                    .ifPresent(count -> nulls.put(column, count));
        }
        return new DataFileStatistics(
                metrics.recordCount(), least, greatest, nulls, Optional.empty());
    }

    /**
     * @param roundingMicros added to a time, which Delta cuts to milliseconds
     */
    private static Literal literal(Type type, ByteBuffer bound, long roundingMicros) {
        Object value = Conversions.fromByteBuffer(type, bound);
        if (type instanceof Types.DecimalType decimal) {
            return Literal.ofDecimal((BigDecimal) value, decimal.precision(), decimal.scale());
        } else if (type instanceof Types.TimestampType timestamp) {
            long millis = Math.floorDiv((Long) value + roundingMicros, MICROS_PER_MILLI);
            long micros = Math.min(millis, LAST_MILLI) * MICROS_PER_MILLI;
            return timestamp.shouldAdjustToUTC()
                    ? Literal.ofTimestamp(micros)
                    : Literal.ofTimestampNtz(micros);
        }
        return switch (type.typeId()) {
            case INTEGER -> Literal.ofInt((Integer) value);
            case LONG -> Literal.ofLong((Long) value);
            case DATE -> Literal.ofDate((Integer) value);
            default -> Literal.ofString(value.toString());
        };
    }
}
