package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * Builds a {@link WorkdaySource}, from the same options and by the same rules as a SQL table.
 *
 * @param <T> the type of the records
 */
@PublicEvolving
public final class WorkdaySourceBuilder<T> {
    private final Map<String, String> options = new HashMap<>();
    private final Map<String, LogicalType> columns = new LinkedHashMap<>();
    private List<String> key = List.of();
    @Nullable private MapFunction<Row, T> mapper;
    @Nullable private TypeInformation<T> type;

    WorkdaySourceBuilder() {}

    /** The report's address, as copied from Workday. */
    public WorkdaySourceBuilder<T> setUrl(String url) {
        return setOption(WorkdayOptions.URL, url);
    }

    /** Either value may be <code>${env:NAME}</code> or <code>${file:PATH}</code>. */
    public WorkdaySourceBuilder<T> setBasicAuth(String username, String password) {
        return setOption(WorkdayOptions.USERNAME, username)
                .setOption(WorkdayOptions.PASSWORD, password);
    }

    /** Reads the report's field of this name. */
    public WorkdaySourceBuilder<T> addColumn(String name, DataType columnType) {
        if (columns.putIfAbsent(name, columnType.getLogicalType()) != null) {
            throw Errors.settings("The column %s was added twice.", name);
        }
        return this;
    }

    public WorkdaySourceBuilder<T> setPrimaryKey(String... keyColumns) {
        key = List.of(keyColumns);
        return this;
    }

    /** Reads incrementally, along a column that the two prompts filter. */
    public WorkdaySourceBuilder<T> setCursor(String column, String startPrompt, String endPrompt) {
        return setOption(WorkdayOptions.CURSOR_COLUMN, column)
                .setOption(WorkdayOptions.CURSOR_START_PROMPT, startPrompt)
                .setOption(WorkdayOptions.CURSOR_END_PROMPT, endPrompt);
    }

    /** Another prompt of the report: a literal, or an expression in braces. */
    public WorkdaySourceBuilder<T> setPrompt(String alias, String value) {
        return setOption(WorkdayOptions.PROMPT_PREFIX + alias, value);
    }

    /** Any of the {@link WorkdayOptions}. */
    public <V> WorkdaySourceBuilder<T> setOption(ConfigOption<V> option, V value) {
        return setOption(
                option.key(),
                value instanceof Duration
                        ? ((Duration) value).toMillis() + " ms"
                        : value.toString());
    }

    /** Any option, as it would stand in a {@code WITH} clause. */
    public WorkdaySourceBuilder<T> setOption(String optionKey, String value) {
        options.put(optionKey, requireNonNull(value, optionKey));
        return this;
    }

    /**
     * How a row becomes a record. Its fields are read by name, and hold String, BigDecimal,
     * LocalDate, Instant and the like; an ARRAY is a List, and a ROW is a Row.
     */
    public WorkdaySourceBuilder<T> setRecordMapper(
            MapFunction<Row, T> recordMapper, TypeInformation<T> recordType) {
        mapper = recordMapper;
        type = recordType;
        return this;
    }

    /**
     * @throws WorkdayException if a setting is missing, wrong, or clashes with another
     */
    public WorkdaySource<T> build() {
        if (columns.isEmpty()) {
            throw Errors.settings(
                    "The source has no columns. Call addColumn for each field to read.");
        }
        if (mapper == null || type == null) {
            throw Errors.settings("The source has no record type. Call setRecordMapper.");
        }
        RowType rowType =
                RowType.of(
                        columns.values().toArray(new LogicalType[0]),
                        columns.keySet().toArray(new String[0]));
        ReportTable table = ReportTable.standalone(options, rowType, key);
        return new WorkdaySource<>(table, new RecordMaker<>(table, mapper), type);
    }
}
