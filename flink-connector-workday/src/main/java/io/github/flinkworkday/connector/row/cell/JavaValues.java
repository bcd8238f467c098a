package io.github.flinkworkday.connector.row.cell;

import org.apache.flink.annotation.Internal;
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

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns Flink's internal values into ordinary Java ones. */
@Internal
public final class JavaValues {
    private JavaValues() {}

    /** A row whose fields are read by name. */
    public static Row row(GenericRowData data, RowType type) {
        Row row = Row.withNames();
        for (int i = 0; i < data.getArity(); i++) {
            row.setField(
                    type.getFields().get(i).getName(), of(data.getField(i), type.getTypeAt(i)));
        }
        return row;
    }

    @Nullable
    public static Object of(@Nullable Object value, LogicalType type) {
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
                return row((GenericRowData) value, (RowType) type);
            case ARRAY:
                return list((ArrayData) value, ((ArrayType) type).getElementType());
            case MAP:
                return map((MapData) value);
            default:
                return value;
        }
    }

    private static List<Object> list(ArrayData array, LogicalType elementType) {
        return Arrays.stream(((GenericArrayData) array).toObjectArray())
                .map(element -> of(element, elementType))
                .collect(Collectors.toList());
    }

    private static Map<Object, Object> map(MapData ids) {
        List<Object> keys = list(ids.keyArray(), VarCharType.STRING_TYPE);
        List<Object> values = list(ids.valueArray(), VarCharType.STRING_TYPE);
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.get(i), values.get(i));
        }
        return map;
    }
}
