package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Reads nested values from JSON text, and keeps maps of strings in it. */
final class Json {
    private static final JsonFactory FACTORY =
            JsonFactory.builder()
                    .streamReadConstraints(
                            StreamReadConstraints.builder()
                                    .maxStringLength(Integer.MAX_VALUE)
                                    .maxNameLength(Integer.MAX_VALUE)
                                    .build())
                    // So that a database of any encoding can keep a record.
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .build();

    private Json() {}

    /** Reads a nested value; {@code scalars} gives the internal form of each leaf's text. */
    static @Nullable Object read(
            LogicalType type, String text, BiFunction<LogicalType, String, Object> scalars) {
        try (JsonParser json = FACTORY.createParser(text)) {
            json.nextToken();
            return read(json, type, scalars);
        } catch (IOException e) {
            throw invalid("A stored value is not of type %s.", type);
        }
    }

    private static @Nullable Object read(
            JsonParser json, LogicalType type, BiFunction<LogicalType, String, Object> scalars)
            throws IOException {
        JsonToken token = json.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        } else if (type instanceof ArrayType && token == JsonToken.START_ARRAY) {
            List<Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(json, ((ArrayType) type).getElementType(), scalars));
            }
            return new GenericArrayData(elements.toArray());
        } else if (type instanceof MapType && token == JsonToken.START_OBJECT) {
            Map<Object, Object> entries = new LinkedHashMap<>();
            while (json.nextToken() != JsonToken.END_OBJECT) {
                Object key = scalars.apply(((MapType) type).getKeyType(), json.currentName());
                json.nextToken();
                entries.put(key, read(json, ((MapType) type).getValueType(), scalars));
            }
            return new GenericMapData(entries);
        } else if (type instanceof RowType && token == JsonToken.START_OBJECT) {
            RowType rowType = (RowType) type;
            GenericRowData row = new GenericRowData(rowType.getFieldCount());
            while (json.nextToken() != JsonToken.END_OBJECT) {
                int index = rowType.getFieldIndex(json.currentName());
                json.nextToken();
                if (index < 0) {
                    json.skipChildren();
                } else {
                    row.setField(index, read(json, rowType.getTypeAt(index), scalars));
                }
            }
            return row;
        } else if (token.isScalarValue() && type.getChildren().isEmpty()) {
            return scalars.apply(type, json.getText());
        }
        throw new IOException("Unexpected " + token);
    }

    static String writeMap(Map<String, String> map) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            json.writeStartObject();
            for (Map.Entry<String, String> entry : map.entrySet()) {
                json.writeStringField(entry.getKey(), entry.getValue());
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static Map<String, String> readMap(String text) throws IOException {
        Map<String, String> map = new TreeMap<>();
        try (JsonParser json = FACTORY.createParser(text)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("Not an object");
            }
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                if (json.nextToken() != JsonToken.VALUE_STRING) {
                    throw new IOException("Not a string");
                }
                map.put(json.currentName(), json.getText());
            }
        }
        return map;
    }
}
