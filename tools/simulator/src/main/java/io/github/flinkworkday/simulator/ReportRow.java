package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * One row of a report, or one member of a group. Immutable.
 *
 * <p>A report converts values to its columns' types as it takes a row, so {@code "2025-01-15"} will
 * do for a date, {@code 12} for a decimal and {@code "Audit"} for an instance.
 */
public final class ReportRow {
    // Rows of one report share their list of names, which keeps them small and quick to write.
    final List<String> names;
    final Object[] values;

    ReportRow(List<String> names, Object[] values) {
        this.names = names;
        this.values = values;
    }

    /** A row from names and values in turn. A null value is an empty field. */
    public static ReportRow of(Object... namesAndValues) {
        if (namesAndValues.length % 2 != 0) {
            throw new IllegalArgumentException("Give a name and a value for each field.");
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            fields.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
        }
        return from(fields);
    }

    public static ReportRow from(Map<String, ?> fields) {
        return new ReportRow(List.copyOf(fields.keySet()), fields.values().toArray());
    }

    /** A field's value, or null if it is empty. */
    @Nullable
    public Object get(String column) {
        int index = names.indexOf(column);
        return index < 0 ? null : values[index];
    }

    /** The value of a field that is not empty. */
    public <T> T get(String column, Class<T> type) {
        return type.cast(
                Objects.requireNonNull(get(column), () -> column + " is empty in " + this));
    }

    /** A copy with one field changed. Null empties it. */
    public ReportRow with(String column, @Nullable Object value) {
        Map<String, Object> fields = toMap();
        if (value == null) {
            fields.remove(column);
        } else {
            fields.put(column, value);
        }
        return from(fields);
    }

    ReportRow only(Set<String> columns) {
        Object[] kept = new Object[values.length];
        for (int i = 0; i < values.length; i++) {
            if (columns.contains(names.get(i))) {
                kept[i] = values[i];
            }
        }
        return new ReportRow(names, kept);
    }

    /** The fields that are not empty. */
    public Map<String, Object> toMap() {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null) {
                fields.put(names.get(i), values[i]);
            }
        }
        return fields;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ReportRow row && toMap().equals(row.toMap());
    }

    @Override
    public int hashCode() {
        return toMap().hashCode();
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
