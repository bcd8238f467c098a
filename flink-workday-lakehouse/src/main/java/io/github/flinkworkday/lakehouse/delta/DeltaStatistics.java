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
import org.apache.iceberg.types.Types;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The bounds by which readers skip a file, for the types that JSON carries exactly. */
final class DeltaStatistics {
    /** As many as Delta's own writers describe. */
    private static final int MOST_COLUMNS = 32;

    private static final long MICROS_PER_MILLI = 1000;

    /** A later time, rounded up, would have a year of five digits. */
    private static final long LAST_BOUND_MICROS =
            Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli() * MICROS_PER_MILLI;

    private DeltaStatistics() {}

    static DataFileStatistics of(NewFile file, Schema schema) {
        Metrics metrics =
                ParquetUtil.footerMetrics(
                        file.footer(),
                        Stream.empty(),
                        MetricsConfig.getDefault(),
                        MappingUtil.create(schema));
        Map<Column, Literal> least = new HashMap<>();
        Map<Column, Literal> greatest = new HashMap<>();
        Map<Column, Long> nulls = new HashMap<>();
        schema.columns().stream()
                .filter(field -> field.type().isPrimitiveType())
                .limit(MOST_COLUMNS)
                .forEach(
                        field -> {
                            Column column = new Column(field.name());
                            bound(field, metrics.lowerBounds(), false)
                                    .ifPresent(value -> least.put(column, value));
                            bound(field, metrics.upperBounds(), true)
                                    .ifPresent(value -> greatest.put(column, value));
                            Optional.ofNullable(metrics.nullValueCounts().get(field.fieldId()))
                                    .ifPresent(count -> nulls.put(column, count));
                        });
        return new DataFileStatistics(
                metrics.recordCount(), least, greatest, nulls, Optional.empty());
    }

    private static Optional<Literal> bound(
            Types.NestedField field, Map<Integer, ByteBuffer> bounds, boolean upper) {
        return Optional.ofNullable(bounds.get(field.fieldId()))
                .map(bytes -> Conversions.<Object>fromByteBuffer(field.type(), bytes))
                .map(
                        value ->
                                switch (field.type().typeId()) {
                                    case LONG -> Literal.ofLong((Long) value);
                                    case DATE -> Literal.ofDate((Integer) value);
                                    case STRING -> Literal.ofString(value.toString());
                                    // Delta cuts these to milliseconds, and not every reader allows
                                    // for that.
                                    case TIMESTAMP ->
                                            ((Types.TimestampType) field.type()).shouldAdjustToUTC()
                                                            && (Long) value < LAST_BOUND_MICROS
                                                    ? Literal.ofTimestamp(
                                                            (Long) value
                                                                    + (upper
                                                                            ? MICROS_PER_MILLI - 1
                                                                            : 0))
                                                    : null;
                                    default -> null;
                                });
    }
}
