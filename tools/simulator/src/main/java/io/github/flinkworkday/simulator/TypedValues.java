package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Converts what callers give into a column's own type, and that into plain values. */
final class TypedValues {
    static final ZoneId PACIFIC = ZoneId.of("America/Los_Angeles");

    private static final int MAX_SCALE = 1000;

    private TypedValues() {}

    static ReportRow typed(List<Column> columns, List<String> names, ReportRow row) {
        Object[] values = new Object[columns.size()];
        for (int i = 0; i < row.values.length; i++) {
            String name = row.names.get(i);
            // Most rows come in the report's order, which spares a search for each field.
            int at =
                    i < names.size() && names.get(i).equals(name)
                            ? i
                            : columns.indexOf(Column.find(columns, name));
            values[at] = typed(columns.get(at), row.values[i]);
        }
        return new ReportRow(names, values);
    }

    @Nullable
    static Object typed(Column column, @Nullable Object value) {
        if (value == null || value.equals("") || value.equals(List.of())) {
            return null;
        }
        if (value instanceof Raw) {
            return value;
        }
        if (column.type() == Column.Type.GROUP) {
            List<String> names = Column.names(column.members());
            return asList(value).stream()
                    .map(member -> typed(column.members(), names, member(column, member)))
                    .toList();
        }
        try {
            return switch (column.type()) {
                case DECIMAL -> decimal(value);
                case BOOLEAN -> bool(value);
                case DATE -> value instanceof LocalDate ? value : LocalDate.parse(text(value));
                case DATE_TIME -> moment(value).truncatedTo(ChronoUnit.MILLIS);
                case MONEY -> value instanceof Money ? value : new Money(decimal(value), "USD");
                case INSTANCE -> instance(value);
                case MULTI_INSTANCE -> asList(value).stream().map(TypedValues::instance).toList();
                default -> text(value);
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new IllegalArgumentException(
                    "'"
                            + value
                            + "' does not fit column "
                            + column
                            + expectedForm(column.type())
                            + ". To send a bad value on purpose, make it a raw one.",
                    e);
        }
    }

    private static String expectedForm(Column.Type type) {
        return switch (type) {
            case DATE -> ", written as 2025-01-15";
            case DATE_TIME -> ", written as 2025-01-15T09:30:00-08:00";
            case DECIMAL, MONEY -> ", written as -1234.5";
            case BOOLEAN -> ", written as 1, 0, true or false";
            default -> "";
        };
    }

    /** The value as a table loaded from JSON would hold it. */
    static Object plain(Object value) {
        if (value instanceof Instance instance) {
            return instance.descriptor();
        }
        if (value instanceof Money money) {
            return money.amount();
        }
        if (value instanceof Raw raw) {
            return raw.content();
        }
        if (value instanceof ReportRow row) {
            Map<String, Object> fields = row.toMap();
            fields.replaceAll((name, field) -> plain(field));
            return fields;
        }
        if (value instanceof List<?> list) {
            return !list.isEmpty() && list.get(0) instanceof ReportRow
                    ? list.stream().map(TypedValues::plain).toList()
                    : list.stream().map(TypedValues::text).collect(Collectors.joining("; "));
        }
        return value;
    }

    static String text(Object value) {
        Object plain = plain(value);
        if (plain instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        return plain instanceof BigDecimal number
                ? decimal(number).toPlainString()
                : plain.toString();
    }

    static List<?> asList(Object value) {
        return value instanceof List<?> list ? list : List.of(value);
    }

    private static ReportRow member(Column group, Object member) {
        if (member instanceof ReportRow row) {
            return row;
        }
        if (member instanceof Map<?, ?> map) {
            Map<String, Object> fields = new LinkedHashMap<>();
            map.forEach((name, value) -> fields.put(name.toString(), value));
            return ReportRow.from(fields);
        }
        throw new IllegalArgumentException(
                "The members of " + group.name() + " are rows, not '" + member + "'.");
    }

    private static BigDecimal decimal(Object value) {
        BigDecimal number = value instanceof BigDecimal given ? given : new BigDecimal(text(value));
        if (Math.abs((long) number.scale()) > MAX_SCALE) {
            throw new IllegalArgumentException("Too many digits to write out.");
        }
        return number;
    }

    private static Boolean bool(Object value) {
        return switch (text(value)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new IllegalArgumentException("Not a boolean.");
        };
    }

    private static Instant moment(Object value) {
        if (value instanceof Instant instant) {
            return instant;
        }
        if (value instanceof ZonedDateTime zoned) {
            return zoned.toInstant();
        }
        return OffsetDateTime.parse(text(value)).toInstant();
    }

    private static Instance instance(Object value) {
        return value instanceof Instance instance ? instance : Instance.of(text(value));
    }

    @Nullable
    static Object ifItFits(Column column, @Nullable Object value) {
        try {
            return typed(column, value);
        } catch (IllegalArgumentException doesNotFit) {
            return null;
        }
    }

    static List<Object> key(List<String> keyColumns, ReportRow row) {
        return keyColumns.stream().map(row::get).map(TypedValues::keyPart).toList();
    }

    static Object keyPart(@Nullable Object value) {
        return value instanceof BigDecimal number
                ? number.stripTrailingZeros()
                : plain(value == null ? "" : value);
    }

    static List<Object> plain(ReportRow row, List<String> columns) {
        return columns.stream()
                .map(row::get)
                .map(value -> value == null ? null : plain(value))
                .toList();
    }
}
