package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.source.ReportRow;
import io.github.flinkworkday.connector.source.RowEmitter;
import io.github.flinkworkday.connector.upsert.OutputRows;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes the user's records, by way of a {@link Row} of ordinary Java values. */
final class RecordMaker<T> implements RowEmitter<T> {
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final OutputRows rows;
    private final MapFunction<Row, T> mapper;

    RecordMaker(ReportTable table, MapFunction<Row, T> mapper) {
        this.type = table.layout.type;
        this.rows = new OutputRows(table, type.getFieldNames(), List.of(), RowKind.INSERT);
        this.mapper = mapper;
    }

    @Override
    public void emit(ReportRow row, SourceOutput<T> output) throws Exception {
        if (row.kind() == ReportRow.Kind.ROW) {
            output.collect(make(row));
        }
    }

    Change<T> makeChange(ReportRow row) throws Exception {
        return new Change<>(make(row), row.kind() == ReportRow.Kind.DELETED);
    }

    private T make(ReportRow row) throws Exception {
        return mapper.map(toRow((GenericRowData) rows.convert(row), type));
    }

    private static Row toRow(GenericRowData data, RowType type) {
        Row row = Row.withNames();
        for (int i = 0; i < data.getArity(); i++) {
            row.setField(
                    type.getFields().get(i).getName(), toJava(data.getField(i), type.getTypeAt(i)));
        }
        return row;
    }

    @Nullable
    private static Object toJava(@Nullable Object value, LogicalType type) {
        if (value == null) {
            return null;
        }
        switch (type.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                return value.toString();
            case DECIMAL:
                return ((DecimalData) value).toBigDecimal();
            case DATE:
                return LocalDate.ofEpochDay((Integer) value);
            case TIME_WITHOUT_TIME_ZONE:
                return LocalTime.MIDNIGHT.plus((Integer) value, ChronoUnit.MILLIS);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return ((TimestampData) value).toLocalDateTime();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return ((TimestampData) value).toInstant();
            case ROW:
                return toRow((GenericRowData) value, (RowType) type);
            case ARRAY:
                return toList((ArrayData) value, ((ArrayType) type).getElementType());
            case MAP:
                return toMap((MapData) value);
            default:
                return value;
        }
    }

    private static List<Object> toList(ArrayData array, LogicalType elementType) {
        return Arrays.stream(((GenericArrayData) array).toObjectArray())
                .map(element -> toJava(element, elementType))
                .collect(Collectors.toList());
    }

    private static Map<Object, Object> toMap(MapData ids) {
        List<Object> keys = toList(ids.keyArray(), VarCharType.STRING_TYPE);
        List<Object> values = toList(ids.valueArray(), VarCharType.STRING_TYPE);
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.get(i), values.get(i));
        }
        return map;
    }
}
