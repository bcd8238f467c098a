package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;

import org.apache.flink.annotation.Internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A small JSON document, or a part of one. What is absent reads as empty. */
@Internal
public final class JsonValue {
    private static final int MOST_BYTES = 16 << 20;
    private static final JsonValue ABSENT = new JsonValue("");

    private final String text;
    private final Map<String, JsonValue> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<JsonValue> elements = new ArrayList<>();

    private JsonValue(String text) {
        this.text = text;
    }

    /** Reads an object. */
    public static JsonValue read(InputStream body) throws IOException {
        EndAwareStream in = new EndAwareStream(JsonReport.withoutByteOrderMark(body));
        in.allow(MOST_BYTES);
        try (JsonParser parser = JsonReport.FACTORY.createParser(in)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                return read(parser);
            }
        } catch (JsonProcessingException e) {
            if (in.ended()) {
                throw BadDocumentException.cut();
            }
        }
        throw BadDocumentException.foreign("an answer of WQL");
    }

    /** Reads the value at whose start the parser is. */
    static JsonValue read(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        JsonValue value =
                new JsonValue(
                        token.isStructStart() || token == JsonToken.VALUE_NULL
                                ? ""
                                : parser.getText());
        while (token == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
            value.elements.add(read(parser));
        }
        while (token == JsonToken.START_OBJECT && parser.nextToken() != JsonToken.END_OBJECT) {
            String name = parser.currentName();
            parser.nextToken();
            value.members.put(name, read(parser));
        }
        return value;
    }

    /** The member of this name, in any letter case. */
    public JsonValue get(String name) {
        return members.getOrDefault(name, ABSENT);
    }

    public String text(String name) {
        return get(name).text;
    }

    public boolean isTrue(String name) {
        return Boolean.parseBoolean(text(name));
    }

    public List<JsonValue> list(String name) {
        return Collections.unmodifiableList(get(name).elements);
    }

    /** Whether there is any text within. */
    public boolean hasContent() {
        return !text.isEmpty()
                || Stream.concat(members.values().stream(), elements.stream())
                        .anyMatch(JsonValue::hasContent);
    }
}
