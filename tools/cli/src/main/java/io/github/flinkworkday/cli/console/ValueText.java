package io.github.flinkworkday.cli.console;

import org.apache.flink.types.Row;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** One spelling of each value, whatever the output format and the machine's locale and zone. */
public final class ValueText {
    private static final JsonFactory JSON = new JsonFactory();

    private ValueText() {}

    /** A scalar as text, and anything nested as JSON. */
    public static String text(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        return isNested(value) ? json(value) : value.toString();
    }

    public static String json(@Nullable Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            write(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static boolean isNested(Object value) {
        return value instanceof Row
                || value instanceof Map
                || value instanceof Collection
                || (value.getClass().isArray() && !(value instanceof byte[]));
    }

    private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean truth) {
            json.writeBoolean(truth);
        } else if (value instanceof Double || value instanceof Float) {
            // JSON has no NaN or infinity; the generator quotes them.
            json.writeNumber(Double.parseDouble(value.toString()));
        } else if (value instanceof Number) {
            json.writeNumber(text(value));
        } else if (!isNested(value)) {
            json.writeString(text(value));
        } else if (value instanceof Row row) {
            write(json, fieldsOf(row));
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                json.writeFieldName(field.getKey() == null ? "null" : text(field.getKey()));
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else {
            Object array = value instanceof Collection<?> items ? items.toArray() : value;
            json.writeStartArray();
            for (int i = 0; i < java.lang.reflect.Array.getLength(array); i++) {
                write(json, java.lang.reflect.Array.get(array, i));
            }
            json.writeEndArray();
        }
    }

    private static Map<String, Object> fieldsOf(Row row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Set<String> names = row.getFieldNames(true);
        if (names != null) {
            names.forEach(name -> fields.put(name, row.getField(name)));
        } else {
            for (int i = 0; i < row.getArity(); i++) {
                fields.put("f" + i, row.getField(i));
            }
        }
        return fields;
    }
}
