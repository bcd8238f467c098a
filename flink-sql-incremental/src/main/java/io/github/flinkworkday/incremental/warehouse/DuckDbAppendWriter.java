package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Writes rows through DuckDB's appender, in one transaction. Without it, each 2,048 rows would go
 * through the write-ahead log, and be compressed again at each checkpoint.
 */
final class DuckDbAppendWriter implements BulkWriter {
    private final Connection connection;
    private final DuckDBAppender appender;
    private final RowType type;

    DuckDbAppendWriter(Connection connection, String database, TableName table, RowType type)
            throws SQLException {
        this.connection = connection;
        execute("BEGIN");
        this.appender =
                connection
                        .unwrap(DuckDBConnection.class)
                        .createAppender(database, table.schema(), table.name());
        this.type = type;
    }

    @Override
    public void write(RowData row) throws SQLException {
        appender.beginRow();
        appendFields(type, row);
        appender.endRow();
    }

    @Override
    public void finish() throws SQLException {
        // Closing flushes too, but keeps a failure to itself.
        appender.flush();
        appender.close();
        execute("COMMIT");
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void appendFields(RowType rowType, RowData row) throws SQLException {
        for (int i = 0; i < rowType.getFieldCount(); i++) {
            if (row.isNullAt(i)) {
                appender.appendNull();
            } else {
                try {
                    append(rowType.getTypeAt(i), row, i);
                } catch (IncrementalLoadException e) {
                    String column = rowType.getFieldNames().get(i);
                    throw e.after("Cannot store column '%s'.", column).withColumn(column);
                }
            }
        }
    }

    private void append(LogicalType fieldType, RowData row, int i) throws SQLException {
        switch (fieldType.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                appender.append(row.getString(i).toBytes());
                break;
            case BOOLEAN:
                appender.append(row.getBoolean(i));
                break;
            case TINYINT:
                appender.append(row.getByte(i));
                break;
            case SMALLINT:
                appender.append(row.getShort(i));
                break;
            case INTEGER:
                appender.append(row.getInt(i));
                break;
            case BIGINT:
                appender.append(row.getLong(i));
                break;
            case FLOAT:
                appender.append(row.getFloat(i));
                break;
            case DOUBLE:
                appender.append(row.getDouble(i));
                break;
            case DECIMAL:
                DecimalType decimal = (DecimalType) fieldType;
                appender.append(
                        row.getDecimal(i, decimal.getPrecision(), decimal.getScale())
                                .toBigDecimal());
                break;
            case BINARY:
            case VARBINARY:
                appender.append(row.getBinary(i));
                break;
            case DATE:
                appender.appendEpochDays(row.getInt(i));
                break;
            case TIME_WITHOUT_TIME_ZONE:
                appender.appendDayMicros(row.getInt(i) * 1000L);
                break;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                TimestampData time = row.getTimestamp(i, LogicalTypeChecks.getPrecision(fieldType));
                if (ScalarType.needsNanoseconds(fieldType)) {
                    appender.appendEpochNanos(epochNanos(time));
                } else {
                    appender.appendEpochMicros(Values.epochMicros(time));
                }
                break;
            case ROW:
                appender.beginStruct();
                appendFields(
                        (RowType) fieldType, row.getRow(i, ((RowType) fieldType).getFieldCount()));
                appender.endStruct();
                break;
            case MAP:
                appender.append(map((MapType) fieldType, row.getMap(i)));
                break;
            default:
                appender.append(list((ArrayType) fieldType, row.getArray(i)));
        }
    }

    private static List<Object> list(ArrayType arrayType, ArrayData array) {
        List<Object> elements = NestedValues.elements(arrayType.getElementType(), array);
        elements.replaceAll(
                element -> element == null ? null : object(arrayType.getElementType(), element));
        return elements;
    }

    private static Map<Object, Object> map(MapType mapType, MapData map) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        NestedValues.entries(mapType, map)
                .forEach(
                        (key, value) ->
                                entries.put(
                                        object(mapType.getKeyType(), key),
                                        value == null
                                                ? null
                                                : object(mapType.getValueType(), value)));
        return entries;
    }

    /** Inside lists and maps, the appender takes Java objects, and a struct as a list. */
    private static Object object(LogicalType valueType, Object value) {
        if (valueType instanceof ArrayType) {
            return list((ArrayType) valueType, (ArrayData) value);
        } else if (valueType instanceof MapType) {
            return map((MapType) valueType, (MapData) value);
        } else if (valueType instanceof RowType) {
            RowType rowType = (RowType) valueType;
            List<Object> fields = new ArrayList<>(rowType.getFieldCount());
            for (int i = 0; i < rowType.getFieldCount(); i++) {
                Object field = NestedValues.field(rowType, (RowData) value, i);
                fields.add(field == null ? null : object(rowType.getTypeAt(i), field));
            }

            return fields;
        } else if (value instanceof TimestampData && ScalarType.needsNanoseconds(valueType)) {
            // The appender would let it overflow.
            epochNanos((TimestampData) value);
        }
        Object external = Values.toExternal(valueType, value);
        return external instanceof Instant
                ? ((Instant) external).atOffset(ZoneOffset.UTC)
                : external;
    }

    private static long epochNanos(TimestampData time) {
        try {
            return Math.addExact(
                    Math.multiplyExact(time.getMillisecond(), 1_000_000L),
                    time.getNanoOfMillisecond());
        } catch (ArithmeticException e) {
            throw invalid("DuckDB holds nanoseconds only from 1678 to 2261.")
                    .withRemedy(Remedy.REPLACE_VALUE);
        }
    }
}
