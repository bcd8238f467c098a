package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

import javax.annotation.Nullable;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Writes rows in the binary format of {@code COPY}, which the server need not parse. */
final class PostgresCopyWriter implements BulkWriter {
    private static final byte[] SIGNATURE =
            "PGCOPY\n\377\r\n\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final int BATCH_BYTES = 1 << 16;
    private static final int DAYS_TO_2000 = 10_957;
    private static final long MICROS_TO_2000 = DAYS_TO_2000 * 86_400_000_000L;
    private static final int NULL_LENGTH = -1;
    private static final byte JSONB_VERSION = 1;

    /** More than any value of fixed size needs, with its length. */
    private static final int SCALAR_BYTES = 64;

    private final CopyIn copy;
    private final RowType type;
    private final RowData.FieldGetter[] getters;
    private final PostgresNumeric numerics = new PostgresNumeric();
    private final OutputStream bufferStream = new BufferStream();
    private ByteBuffer buffer = ByteBuffer.allocate(2 * BATCH_BYTES);

    PostgresCopyWriter(Connection connection, String table, RowType type) throws SQLException {
        this.type = type;
        this.getters =
                IntStream.range(0, type.getFieldCount())
                        .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
                        .toArray(RowData.FieldGetter[]::new);
        this.copy =
                connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn("COPY " + table + " FROM STDIN (FORMAT binary)");
        buffer.put(SIGNATURE).putInt(0).putInt(0);
    }

    @Override
    public void write(RowData row) throws SQLException {
        buffer.putShort((short) getters.length);
        for (int i = 0; i < getters.length; i++) {
            try {
                putValue(type.getTypeAt(i), getters[i].getFieldOrNull(row));
            } catch (IncrementalLoadException e) {
                String column = type.getFieldNames().get(i);
                throw e.after("Cannot store column '%s'.", column).withColumn(column);
            }
        }
        if (buffer.position() >= BATCH_BYTES) {
            send();
        }
    }

    @Override
    public void finish() throws SQLException {
        buffer.putShort((short) -1);
        send();
        copy.endCopy();
    }

    private void send() throws SQLException {
        copy.writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }

    private void putValue(LogicalType valueType, @Nullable Object value) {
        reserve(SCALAR_BYTES);
        int start = buffer.position();
        buffer.putInt(NULL_LENGTH);
        if (value != null) {
            putContent(valueType, value);
            buffer.putInt(start, buffer.position() - start - Integer.BYTES);
        }
    }

    private void putContent(LogicalType valueType, Object value) {
        switch (valueType.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                putBytes(textBytes((StringData) value));
                break;
            case BOOLEAN:
                buffer.put((byte) ((Boolean) value ? 1 : 0));
                break;
            case TINYINT:
            case SMALLINT:
                buffer.putShort(((Number) value).shortValue());
                break;
            case INTEGER:
                buffer.putInt((Integer) value);
                break;
            case BIGINT:
                buffer.putLong((Long) value);
                break;
            case FLOAT:
                buffer.putFloat((Float) value);
                break;
            case DOUBLE:
                buffer.putDouble((Double) value);
                break;
            case DECIMAL:
                numerics.write((DecimalData) value, buffer);
                break;
            case BINARY:
            case VARBINARY:
                putBytes((byte[]) value);
                break;
            case DATE:
                buffer.putInt((Integer) value - DAYS_TO_2000);
                break;
            case TIME_WITHOUT_TIME_ZONE:
                buffer.putLong((Integer) value * 1000L);
                break;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                buffer.putLong(Values.epochMicros((TimestampData) value) - MICROS_TO_2000);
                break;
            default:
                if (PostgresTypes.isNativeArray(valueType)) {
                    putArray(((ArrayType) valueType).getElementType(), (ArrayData) value);
                } else {
                    buffer.put(JSONB_VERSION);
                    PostgresJson.write(valueType, value, bufferStream);
                }
        }
    }

    static byte[] textBytes(StringData text) {
        byte[] utf8 = text.toBytes();
        for (byte b : utf8) {
            if (b == 0) {
                throw invalid("A value has a NUL character, which PostgreSQL's text cannot hold.")
                        .withRemedy(Remedy.REPLACE_VALUE);
            }
        }
        return utf8;
    }

    private void putBytes(byte[] bytes) {
        reserve(bytes.length + SCALAR_BYTES);
        buffer.put(bytes);
    }

    private void putArray(LogicalType elementType, ArrayData array) {
        List<Object> elements = NestedValues.elements(elementType, array);

        int dimensions = 1;
        int lowerBound = 1;
        buffer.putInt(dimensions)
                .putInt(elements.contains(null) ? 1 : 0)
                .putInt(ScalarType.of(elementType).orElseThrow().postgresOid);
        buffer.putInt(elements.size()).putInt(lowerBound);
        for (Object element : elements) {
            putValue(elementType, element);
        }
    }

    private void reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer =
                    ByteBuffer.allocate(Math.max(2 * buffer.capacity(), buffer.position() + bytes))
                            .put(buffer.flip());
        }
    }

    private final class BufferStream extends OutputStream {
        @Override
        public void write(int b) {
            putBytes(new byte[] {(byte) b});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            reserve(length + SCALAR_BYTES);
            buffer.put(bytes, offset, length);
        }
    }
}
