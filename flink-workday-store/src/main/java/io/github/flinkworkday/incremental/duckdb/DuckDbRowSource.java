package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.RowSource;
import io.github.flinkworkday.incremental.warehouse.ScalarType;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;

import javax.annotation.Nullable;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * Reads the vectors in which DuckDB gives its columns. A type that the driver has no vector for
 * comes as text.
 */
final class DuckDbRowSource implements RowSource {
    private static final int MICROS_PER_MILLI = 1000;

    private final Session session;
    private final Decoder[] decoders;
    private final DuckDBReadableVector[] vectors;
    private final DuckDbStreaming streaming;
    private final DuckDBChunkedResult chunks;
    private long rowsInChunk;
    private long position;

    /** Gives a value that is not NULL, in Flink's internal form. */
    private interface Decoder {
        @Nullable
        Object decode(DuckDBReadableVector vector, long position);
    }

    DuckDbRowSource(Session session, List<Column> columns, String from) {
        this.session = session;
        this.decoders = new Decoder[columns.size()];
        this.vectors = new DuckDBReadableVector[columns.size()];
        RowReader texts = new RowReader(session.dialect(), columns);
        StringJoiner values = new StringJoiner(", ").setEmptyValue("1");
        for (int i = 0; i < decoders.length; i++) {
            Column column = columns.get(i);
            Decoder direct = directDecoder(column);
            values.add(direct == null ? RowReader.asText(texts.select(column)) : select(column));
            decoders[i] =
                    direct == null
                            ? (vector, at) -> texts.parse(vector.getString(at), column)
                            : direct;
        }
        String query = "SELECT " + values + " FROM " + from;
        this.streaming = new DuckDbStreaming(session, query);
        try {
            this.chunks = session.prepare(query).unwrap(DuckDBPreparedStatement.class).query();
        } catch (SQLException e) {
            streaming.release();
            throw session.failure(e);
        }
    }

    @Override
    public @Nullable RowData nextRow() {
        while (position == rowsInChunk) {
            if (!chunks.nextChunk()) {
                streaming.throwHiddenFailure();
                return null;
            }
            Arrays.setAll(vectors, chunks.chunk()::vector);
            rowsInChunk = chunks.chunk().rowCount();
            position = 0;
        }
        GenericRowData row = new GenericRowData(vectors.length);
        for (int i = 0; i < vectors.length; i++) {
            if (!vectors[i].isNull(position)) {
                row.setField(i, decoders[i].decode(vectors[i], position));
            }
        }
        position++;
        return row;
    }

    @Override
    public void abandon() {
        try {
            chunks.close();
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    /**
     * As a number, a timestamp passes by the driver's calendar and the JVM's zone. An infinite one
     * has none.
     */
    private static String select(Column column) {
        String name = quote(column.name());
        return column.type().is(LogicalTypeFamily.TIMESTAMP)
                ? String.format(
                        "CASE WHEN NOT isfinite(%1$s) THEN %2$s ELSE epoch_us(%1$s) END",
                        name, Long.MAX_VALUE)
                : name;
    }

    private static @Nullable Decoder directDecoder(Column column) {
        LogicalType type = column.type();
        if (column.isOpaque()
                || ScalarType.needsNanoseconds(type)
                || !DuckDbTypes.nativeType(type).equals(Optional.of(column.nativeType()))) {
            return null;
        }
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return DuckDBReadableVector::getBoolean;
            case TINYINT:
                return DuckDBReadableVector::getByte;
            case SMALLINT:
                return DuckDBReadableVector::getShort;
            case INTEGER:
                return DuckDBReadableVector::getInt;
            case BIGINT:
                return DuckDBReadableVector::getLong;
            case FLOAT:
                return DuckDBReadableVector::getFloat;
            case DOUBLE:
                return DuckDBReadableVector::getDouble;
            case DECIMAL:
                return (vector, at) -> Values.toInternal(type, vector.getBigDecimal(at));
            case CHAR:
            case VARCHAR:
                return (vector, at) -> RowReader.text(vector.getString(at));
            case DATE:
                return (vector, at) -> date(column, (int) vector.getLocalDate(at).toEpochDay());
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return (vector, at) -> timestamp(column, vector.getLong(at));
            default:
                return null;
        }
    }

    private static int date(Column column, int day) {
        if (Math.abs(day) == Integer.MAX_VALUE) {
            throw infinite(column);
        }
        return day;
    }

    private static TimestampData timestamp(Column column, long micros) {
        if (micros == Long.MAX_VALUE) {
            throw infinite(column);
        }
        TimestampData time =
                TimestampData.fromEpochMillis(
                        Math.floorDiv(micros, MICROS_PER_MILLI),
                        Math.floorMod(micros, MICROS_PER_MILLI) * 1000);
        try {
            return Values.noFinerThan(column.type(), time);
        } catch (IncrementalLoadException e) {
            throw RowReader.blame(column, e);
        }
    }

    private static IncrementalLoadException infinite(Column column) {
        return RowReader.blame(
                column, invalid("'infinity' is not a value of type %s.", column.type().copy(true)));
    }
}
