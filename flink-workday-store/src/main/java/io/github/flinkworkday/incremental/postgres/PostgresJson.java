package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.value.NestedValues;
import io.github.flinkworkday.incremental.value.Storable;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;

/** Writes a nested value as the UTF-8 text of a {@code jsonb} column. */
final class PostgresJson {

    /** Escaped pairs of surrogates are refused by a database whose encoding is SQL_ASCII. */
    private static final JsonFactory FACTORY =
            JsonFactory.builder()
                    .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                    .build();

    private final JsonGenerator json;
    private final PostgresNumeric numerics = new PostgresNumeric();

    PostgresJson(OutputStream out) {
        try {
            this.json = FACTORY.createGenerator(out).setRootValueSeparator(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** After a failure, nothing more may be written. */
    void writeWhole(LogicalType type, Object value) {
        try {
            write(type, value);
            json.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(LogicalType type, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof StringData) {
            byte[] utf8 = PostgresCopyWriter.textBytes((StringData) value);
            json.writeUTF8String(utf8, 0, utf8.length);
        } else if (value instanceof DecimalData) {
            json.writeNumber(numerics.text((DecimalData) value));
        } else if (type instanceof ArrayType) {
            LogicalType elementType = ((ArrayType) type).getElementType();
            json.writeStartArray();
            for (Object element : NestedValues.elements(elementType, (ArrayData) value)) {
                write(elementType, element);
            }
            json.writeEndArray();
        } else if (type instanceof MapType) {
            writeMap((MapType) type, (MapData) value);
        } else if (type instanceof RowType) {
            writeRow((RowType) type, (RowData) value);
        } else if (value instanceof Boolean) {
            json.writeBoolean((Boolean) value);
        } else {
            Object external = Storable.external(type, value);
            String text = Values.format(external);
            if (external instanceof Number && isJsonNumber(text)) {
                json.writeNumber(text);
            } else {
                json.writeString(text);
            }
        }
    }

    private void writeMap(MapType type, MapData map) throws IOException {
        json.writeStartObject();
        for (Map.Entry<Object, Object> entry : NestedValues.entries(type, map).entrySet()) {
            if (entry.getKey() instanceof StringData) {
                PostgresCopyWriter.textBytes((StringData) entry.getKey());
            }
            json.writeFieldName(
                    Values.format(Values.toExternal(type.getKeyType(), entry.getKey())));
            write(type.getValueType(), entry.getValue());
        }
        json.writeEndObject();
    }

    /** NULL fields are left out, so that a value stays equal to itself when its type gains one. */
    private void writeRow(RowType type, RowData row) throws IOException {
        json.writeStartObject();
        for (int i = 0; i < type.getFieldCount(); i++) {
            Object field = NestedValues.field(type, row, i);
            if (field != null) {
                json.writeFieldName(type.getFields().get(i).getName());
                write(type.getTypeAt(i), field);
            }
        }
        json.writeEndObject();
    }

    private static boolean isJsonNumber(String text) {
        return Character.isDigit(text.charAt(text.length() - 1)) && !text.equals("-0.0");
    }
}
