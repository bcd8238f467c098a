package io.github.flinkworkday.benchmarks.decoding;

import io.github.flinkworkday.simulator.Report;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** What a report should decode to, worked out without JSON or the connector. */
final class ExpectedRows {
    private ExpectedRows() {}

    static List<RowData> of(Report report, RowType type) {
        return report.table(type.getFieldNames().toArray(String[]::new)).stream()
                .map(values -> row(values, type))
                .toList();
    }

    private static RowData row(List<?> values, RowType type) {
        GenericRowData row = new GenericRowData(values.size());
        for (int i = 0; i < values.size(); i++) {
            row.setField(i, field(values.get(i), type.getTypeAt(i)));
        }
        return row;
    }

    @Nullable
    private static Object field(@Nullable Object value, LogicalType type) {
        if (value == null) {
            return null;
        }
        if (type instanceof DecimalType decimal) {
            return DecimalData.fromBigDecimal(
                    (BigDecimal) value, decimal.getPrecision(), decimal.getScale());
        }
        if (type instanceof ArrayType array) {
            return new GenericArrayData(
                    ((List<?>) value)
                            .stream()
                                    .map(member -> field(member, array.getElementType()))
                                    .toArray());
        }
        if (type instanceof RowType member) {
            return row(
                    member.getFieldNames().stream().map(((Map<?, ?>) value)::get).toList(), member);
        }
        return switch (type.getTypeRoot()) {
            case VARCHAR -> StringData.fromString((String) value);
            case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> TimestampData.fromInstant((Instant) value);
            default -> value;
        };
    }
}
