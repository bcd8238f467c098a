package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.TableName;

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

import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Writes rows through DuckDB's appender, in one transaction. Without it, each 2,048 rows would go
 * through the write-ahead log, and be compressed again at each checkpoint. Only very wide rows are
 * committed as they come, since the appender holds 2,048 outside DuckDB's memory limit.
 */
final class DuckDbAppendWriter implements BulkWriter {

    private final Session session;
    private final DuckDBAppender appender;
    private final RowType type;
    private final Function<RowData, RowName> naming;
    private final boolean ownsTransaction;
    private Session.Step transaction;
    private int rows;
    private long bytes;

    DuckDbAppendWriter(
            Session session, String database, TableName table, RowType type, List<String> key)
            throws SQLException {
        this.session = session;
        this.type = type;
        this.naming = RowName.of(type, key);
        this.ownsTransaction = !session.isInTransaction();
        this.transaction = session.begin();
        this.appender =
                session.connection()
                        .unwrap(DuckDBConnection.class)
                        .createAppender(database, table.schema(), table.name());
    }

    @Override
    public void write(RowData row) throws SQLException {
        appender.beginRow();
        for (int i = 0; i < type.getFieldCount(); i++) {
            try {
                appendField(type, row, i);
            } catch (IncrementalLoadException e) {
                throw naming.apply(row).blame(type.getFieldNames().get(i), e);
            }
        }
        appender.endRow();
        if (bytes >= DuckDbMemory.WIDE_GROUP_BYTES) {
            storeWideRows();
        } else if (++rows < DuckDbMemory.VECTOR_ROWS) {
            return;
        }
        rows = 0;
        bytes = 0;
    }

    @Override
    public void finish() throws SQLException {
        // Closing flushes too, but keeps a failure to itself.
        appender.flush();
        appender.close();
        transaction.keep();
    }

    @Override
    public void discard() {
        try {
            appender.close();
        } catch (SQLException e) {
            throw session.failure(e);
        } finally {
            if (ownsTransaction) {
                transaction.close();
            }
        }
    }

    private void storeWideRows() throws SQLException {
        appender.flush();
        if (ownsTransaction) {
            DuckDbMemory.expectWideRows(session, bytes / (rows + 1));
            transaction.keep();
            transaction = session.begin();
        }
    }

    private void appendField(RowType rowType, RowData row, int i) throws SQLException {
        if (row.isNullAt(i)) {
            appender.appendNull();
        } else {
            append(rowType.getTypeAt(i), row, i);
        }
    }

    private byte[] counted(byte[] value) {
        bytes += value.length;
        return value;
    }

    private void append(LogicalType fieldType, RowData row, int i) throws SQLException {
        switch (fieldType.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                appender.append(counted(Storable.utf8(row.getString(i))));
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
                appender.append(counted(row.getBinary(i)));
                break;
            case DATE:
                appender.appendEpochDays(Storable.epochDay(row.getInt(i)));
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
                    appender.appendEpochMicros(Storable.epochMicros(fieldType, time));
                }
                break;
            case ROW:
                RowType rowType = (RowType) fieldType;
                RowData fields = row.getRow(i, rowType.getFieldCount());
                appender.beginStruct();
                for (int field = 0; field < rowType.getFieldCount(); field++) {
                    appendField(rowType, fields, field);
                }
                appender.endStruct();
                break;
            case MAP:
                appender.append(map((MapType) fieldType, row.getMap(i)));
                break;
            default:
                appender.append(list((ArrayType) fieldType, row.getArray(i)));
        }
    }

    private List<Object> list(ArrayType arrayType, ArrayData array) {
        List<Object> elements = NestedValues.elements(arrayType.getElementType(), array);
        elements.replaceAll(
                element -> element == null ? null : object(arrayType.getElementType(), element));
        return elements;
    }

    private Map<Object, Object> map(MapType mapType, MapData map) {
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
    private Object object(LogicalType valueType, Object value) {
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
        Object external = Storable.external(valueType, value);
        bytes +=
                external instanceof String
                        ? ((String) external).length()
                        : external instanceof byte[] ? ((byte[]) external).length : Long.BYTES;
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
            throw Storable.unfit("DuckDB holds nanoseconds only from 1678 to 2261.");
        }
    }
}
