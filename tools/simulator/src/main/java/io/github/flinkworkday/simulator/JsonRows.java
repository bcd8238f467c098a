package io.github.flinkworkday.simulator;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Rows as the control interface takes and shows them. */
final class JsonRows {
    private JsonRows() {}

    static ReportRow[] rows(List<Column> columns, byte[] json) {
        return objects(columns, Json.read(json)).toArray(ReportRow[]::new);
    }

    static Map<String, Object> fields(List<Column> columns, Object json) {
        Map<String, Object> fields = Json.object(json);
        fields.replaceAll(
                (name, value) -> value == null ? "" : value(Column.find(columns, name), value));
        return fields;
    }

    /** A plain value, with text for the numbers and times that JSON could spoil. */
    static Object toJson(Object plain) {
        if (plain instanceof List<?> list) {
            return list.stream().map(JsonRows::toJson).toList();
        }
        if (plain instanceof Map<?, ?>) {
            Map<String, Object> fields = Json.object(plain);
            fields.replaceAll((name, value) -> toJson(value));
            return fields;
        }
        return plain instanceof Boolean ? plain : TypedValues.text(plain);
    }

    private static List<ReportRow> objects(List<Column> columns, Object json) {
        return items(json).map(row -> ReportRow.from(fields(columns, row))).toList();
    }

    private static Object value(Column column, Object json) {
        if (json instanceof Map<?, ?> map
                && map.size() == 1
                && map.get("raw") instanceof String text) {
            return Raw.text(text);
        }
        return switch (column.type()) {
            case GROUP -> json.equals("") ? json : objects(column.members(), json);
            case MULTI_INSTANCE ->
                    json.equals("") ? json : items(json).map(item -> single(column, item)).toList();
            default -> single(column, json);
        };
    }

    private static Object single(Column column, Object json) {
        if (json instanceof Map<?, ?> map) {
            if (map.get("descriptor") instanceof String descriptor
                    && map.get("wid") instanceof String wid) {
                return Instance.of(descriptor, wid);
            }
            if (map.get("amount") != null && map.get("currency") instanceof String currency) {
                if (TypedValues.typed(Column.decimal(column.name()), map.get("amount"))
                        instanceof BigDecimal amount) {
                    return new Money(amount, currency);
                }
            }
        }
        if (json instanceof Map<?, ?> || json instanceof List<?>) {
            throw new IllegalArgumentException(
                    Json.write(json)
                            + " does not fit column "
                            + column
                            + ". Give a text, a number, a boolean, or an object with descriptor and wid, with amount and currency, or with raw.");
        }
        return json;
    }

    private static Stream<?> items(Object json) {
        List<?> items = TypedValues.asList(json);
        if (items.stream().anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("An array can't hold null.");
        }
        return items.stream();
    }
}
