package io.github.flinkworkday.simulator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A report's rows as WQL serves them. Its columns are the fields, with {@code workdayID} if it has
 * a key, and its prompts are the parameters. Thread-safe.
 */
public final class DataSource {
    static final String WORKDAY_ID = "workdayID";

    private static final int WID_BYTES = 16;

    private final Report report;
    private final Map<String, Predicate<ReportRow>> filters = new ConcurrentHashMap<>();
    private final Map<String, String> listedTypes = new ConcurrentHashMap<>();
    private volatile boolean filterRequired;

    DataSource(Report report) {
        this.report = report;
    }

    public String alias() {
        return report.name();
    }

    /** Where the rows are edited. */
    public Report report() {
        return report;
    }

    /** The {@code workdayID} of the row with this key. */
    public String workdayId(Object key) {
        return idOfKey(report.typedKey(key));
    }

    /**
     * From now on, notes when each edit is entered, so that {@code entryMoment} can show the past.
     */
    public DataSource keepEntryHistory() {
        report.keepEntryHistory();
        return this;
    }

    /** Adds a choice for {@code dataSourceFilter}. */
    public DataSource addFilter(String alias, Predicate<ReportRow> keeps) {
        filters.put(alias, keeps);
        return this;
    }

    /** A query without a {@code dataSourceFilter} gets 400. */
    public DataSource requireFilter() {
        filterRequired = true;
        return this;
    }

    /** The name that discovery gives a field's type, which is free text. */
    public DataSource listFieldAs(String field, String typeName) {
        listedTypes.put(field, typeName);
        return this;
    }

    Map<String, Predicate<ReportRow>> filters() {
        return new TreeMap<>(filters);
    }

    boolean isFilterRequired() {
        return filterRequired;
    }

    Optional<String> listedType(String field) {
        return Optional.ofNullable(listedTypes.get(field));
    }

    List<WqlField> fields(Definition definition) {
        List<Column> columns = definition.layout().columns();
        List<WqlField> fields = new ArrayList<>();
        if (!definition.key().isEmpty() && !Column.names(columns).contains(WORKDAY_ID)) {
            fields.add(
                    new WqlField(
                            Column.text(WORKDAY_ID),
                            row -> idOfKey(TypedValues.key(definition.key(), row))));
        }
        for (Column column : columns) {
            boolean hidden = definition.layout().hiddenColumns().contains(column.name());
            fields.add(hidden ? new WqlField(column, row -> null) : WqlField.of(column));
        }
        return fields;
    }

    /**
     * The column that sorts as a field does: for a {@code workdayID} made of a short text, the key.
     */
    static String sortingLike(String field, Definition definition, ReportRow sample) {
        boolean derived =
                field.equals(WORKDAY_ID)
                        && !Column.names(definition.layout().columns()).contains(WORKDAY_ID);
        return derived && spelledOut(TypedValues.key(definition.key(), sample)).isPresent()
                ? definition.key().get(0)
                : field;
    }

    private String idOfKey(List<Object> key) {
        return spelledOut(key).orElseGet(() -> Instance.of(alias() + key).wid());
    }

    /**
     * A short text in hexadecimal, which is quick and keeps the order of millions of generated
     * keys.
     */
    private static Optional<String> spelledOut(List<Object> key) {
        if (key.size() != 1 || !(key.get(0) instanceof String text)) {
            return Optional.empty();
        }
        byte[] bytes = text.getBytes(UTF_8);
        return bytes.length > WID_BYTES
                ? Optional.empty()
                : Optional.of(HexFormat.of().formatHex(Arrays.copyOf(bytes, WID_BYTES)));
    }
}
