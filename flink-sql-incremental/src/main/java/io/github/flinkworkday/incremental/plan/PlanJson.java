package io.github.flinkworkday.incremental.plan;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.Preconditions;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** A part of a compiled plan. A part that is missing is empty, and so are all of its own. */
final class PlanJson {
    private static final PlanJson MISSING = new PlanJson();

    /** Those that can differ between two plans of one query over the same rows. */
    private static final Set<String> INCIDENTAL =
            Set.of("description", "options", "dynamicFilteringDataListenerID");

    private final Map<String, PlanJson> fields = new LinkedHashMap<>();
    private final List<PlanJson> items = new ArrayList<>();
    private @Nullable String text;

    static PlanJson parse(String json) {
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            parser.nextToken();
            return read(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static PlanJson read(JsonParser parser) throws IOException {
        PlanJson part = new PlanJson();
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                parser.nextToken();
                part.fields.put(name, read(parser));
            }
            part.fields.keySet().removeAll(INCIDENTAL);
        } else if (parser.hasToken(JsonToken.START_ARRAY)) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                part.items.add(read(parser));
            }
        } else if (!parser.hasToken(JsonToken.VALUE_NULL)) {
            part.text = parser.getText();
        }
        return part;
    }

    PlanJson get(String name) {
        return fields.getOrDefault(name, MISSING);
    }

    boolean isEmpty() {
        return text == null && fields.isEmpty() && items.isEmpty();
    }

    String text(String name) {
        return Objects.toString(get(name).text, "");
    }

    /** For a part without which an operator would be taken for one that does less. */
    PlanJson require(String name) {
        Preconditions.checkArgument(fields.containsKey(name), "The plan has no '%s'.", name);
        return get(name);
    }

    List<PlanJson> list(String name) {
        return get(name).items;
    }

    List<PlanJson> items() {
        return items;
    }

    List<Integer> numbers(String name) {
        return list(name).stream()
                .map(item -> Integer.valueOf(item.toString()))
                .collect(Collectors.toList());
    }

    /** This part and all within it. */
    List<PlanJson> parts() {
        List<PlanJson> all = new ArrayList<>(List.of(this));
        fields.values().forEach(field -> all.addAll(field.parts()));
        items.forEach(item -> all.addAll(item.parts()));
        return all;
    }

    /** The built-in function that this calls, which the plan spells {@code $NAME$version}. */
    String builtIn() {
        String name = text("internalName");
        return name.isEmpty() ? "" : name.substring(1, name.lastIndexOf('$'));
    }

    /** The names of an operator's columns. */
    List<String> columns() {
        String type = text("outputType");
        if (type.isEmpty()) {
            return get("outputType").list("fields").stream()
                    .map(field -> field.text("name"))
                    .collect(Collectors.toList());
        }
        return ((RowType) LogicalTypeParser.parse(type, PlanJson.class.getClassLoader()))
                .getFieldNames();
    }

    /** An operator, without the number that the planner has drawn for it. */
    String withoutId() {
        Map<String, PlanJson> rest = new LinkedHashMap<>(fields);
        rest.remove("id");
        return rest.toString();
    }

    @Override
    public String toString() {
        return text != null ? text : fields.toString() + items;
    }
}
