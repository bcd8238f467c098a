package io.github.flinkworkday.cli.jdbc;

import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** Passes dates and times as {@code java.time} values, so that the JVM's zone plays no part. */
final class DuckDbJdbcConverter implements JdbcDialectConverter {
    private static final long serialVersionUID = 1L;

    private final LogicalType[] types;

    DuckDbJdbcConverter(RowType rowType) {
        this.types = rowType.getChildren().toArray(LogicalType[]::new);
    }

    @Override
    public RowData toInternal(ResultSet result) throws SQLException {
        GenericRowData row = new GenericRowData(types.length);
        for (int i = 0; i < types.length; i++) {
            row.setField(i, result.getObject(i + 1) == null ? null : read(result, i + 1, types[i]));
        }
        return row;
    }

    @Override
    public FieldNamedPreparedStatement toExternal(
            RowData row, FieldNamedPreparedStatement statement) throws SQLException {
        for (int i = 0; i < types.length; i++) {
            statement.setObject(i, row.isNullAt(i) ? null : valueOf(row, i, types[i]));
        }
        return statement;
    }

    private static Object read(ResultSet result, int column, LogicalType type) throws SQLException {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> StringData.fromString(result.getString(column));
            case BOOLEAN -> result.getBoolean(column);
            case VARBINARY -> result.getBytes(column);
            case DECIMAL -> decimal(result.getBigDecimal(column), (DecimalType) type);
            case TINYINT -> result.getByte(column);
            case SMALLINT -> result.getShort(column);
            case INTEGER -> result.getInt(column);
            case BIGINT -> result.getLong(column);
            case FLOAT -> result.getFloat(column);
            case DOUBLE -> result.getDouble(column);
            case DATE -> (int) result.getObject(column, LocalDate.class).toEpochDay();
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    TimestampData.fromLocalDateTime(result.getObject(column, LocalDateTime.class));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    TimestampData.fromInstant(
                            result.getObject(column, OffsetDateTime.class).toInstant());
            default -> throw new SQLException("Can't read " + type + " from DuckDB over JDBC.");
        };
    }

    private static DecimalData decimal(BigDecimal value, DecimalType type) throws SQLException {
        DecimalData decimal =
                DecimalData.fromBigDecimal(value, type.getPrecision(), type.getScale());
        if (decimal == null || decimal.toBigDecimal().compareTo(value) != 0) {
            throw new SQLException(
                    "The value " + value.toPlainString() + " does not fit " + type + ".");
        }
        return decimal;
    }

    private static Object valueOf(RowData row, int at, LogicalType type) throws SQLException {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> row.getString(at).toString();
            case BOOLEAN -> row.getBoolean(at);
            case VARBINARY -> row.getBinary(at);
            case DECIMAL ->
                    row.getDecimal(
                                    at,
                                    ((DecimalType) type).getPrecision(),
                                    ((DecimalType) type).getScale())
                            .toBigDecimal();
            case TINYINT -> row.getByte(at);
            case SMALLINT -> row.getShort(at);
            case INTEGER -> row.getInt(at);
            case BIGINT -> row.getLong(at);
            case FLOAT -> row.getFloat(at);
            case DOUBLE -> row.getDouble(at);
            case DATE -> LocalDate.ofEpochDay(row.getInt(at));
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    row.getTimestamp(at, ((TimestampType) type).getPrecision()).toLocalDateTime();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    row.getTimestamp(at, ((LocalZonedTimestampType) type).getPrecision())
                            .toInstant()
                            .atOffset(ZoneOffset.UTC);
            default -> throw new SQLException("Can't write " + type + " to DuckDB over JDBC.");
        };
    }
}
