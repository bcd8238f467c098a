package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.List;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** Selects columns as text that loses nothing, and reads them back as Flink's values. */
@Internal
public final class RowReader {
    private final Dialect dialect;
    private final List<Column> columns;

    public RowReader(Dialect dialect, List<Column> columns) {
        this.dialect = dialect;
        this.columns = columns;
    }

    public String selectList() {
        return columns.isEmpty() ? "1" : columns.stream().map(this::select).collect(joining(", "));
    }

    /** The expression for a column, whose text {@link #parse} reads. */
    public String select(Column column) {
        String name = quote(column.name());
        if (column.isNested()) {
            return dialect.asJson(name, column);
        }
        return column.isOpaque() ? asText(name) : name;
    }

    public static String asText(String expression) {
        return "CAST(" + expression + " AS VARCHAR)";
    }

    /** Reads a scalar that was selected {@link #asText}, as {@link Values} has it. */
    public static @Nullable Object value(@Nullable String text, LogicalType type) {
        return text == null ? null : Values.parse(type, text, ZoneOffset.UTC);
    }

    /** Reads a row whose first fields are the {@link #selectList}. */
    public RowData read(List<String> texts) {
        GenericRowData result = new GenericRowData(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            result.setField(i, parse(texts.get(i), columns.get(i)));
        }
        return result;
    }

    /** Reads a value that was {@linkplain #select selected}. */
    public @Nullable Object parse(@Nullable String text, Column column) {
        if (text == null) {
            return null;
        }
        try {
            return column.isNested()
                    ? Json.read(column.type(), text, this::scalar)
                    : scalar(column.type(), text);
        } catch (IncrementalLoadException e) {
            throw blame(column, e);
        }
    }

    public static IncrementalLoadException blame(Column column, IncrementalLoadException failure) {
        return failure.after("Cannot read column '%s'.", column.name()).withColumn(column.name());
    }

    /** Flink orders bytes by code point, as the warehouse does, but Java strings by UTF-16 unit. */
    public static StringData text(String text) {
        return StringData.fromBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private Object scalar(LogicalType type, String text) {
        if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return text(text);
        }
        return type.is(LogicalTypeFamily.BINARY_STRING)
                ? dialect.parseBytes(text)
                : Values.toInternal(type, Values.parse(type, text, ZoneOffset.UTC));
    }
}
