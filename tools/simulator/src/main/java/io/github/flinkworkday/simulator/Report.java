package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.simulator.TypedValues.keyPart;

/**
 * A custom report: columns, prompts and rows, all of which can be changed while it is served.
 *
 * <p>Thread-safe; each response shows the report at one moment. A key is the key column's value, or
 * a list of values if there are several.
 */
public final class Report {
    private final String name;
    private final String owner;
    private final GeneratedRows generated;

    private final StoredRows stored = new StoredRows();
    private final Purges purges = new Purges();
    private final Map<String, Prompt> prompts = new LinkedHashMap<>();
    private final Set<String> hiddenColumns = new HashSet<>();
    private final Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
    private final Random shuffling = new Random(0);
    private List<Column> columns = List.of();
    private List<String> columnNames = List.of();
    private List<String> keyColumns;
    @Nullable private Predicate<ReportRow> hiddenRows;

    @Nullable private String stampColumn;

    private Clock clock = Clock.systemUTC();
    @Nullable private volatile String address;

    private Report(Builder builder) {
        name = builder.name;
        owner = builder.owner;
        generated = builder.generated;
        keyColumns = builder.key;
        quirks.addAll(builder.quirks);
        builder.columns.forEach(this::addColumn);
        keyColumns.forEach(this::column);
        builder.prompts.forEach(this::putPrompt);
        addAll(builder.rows);
        stampColumn = builder.stampColumn;
        if (stampColumn != null) {
            Prompt.momentFrom("stampChanges", stampColumn).requireFit(column(stampColumn));
        }
    }

    public static Builder named(String name) {
        return new Builder(name);
    }

    public String name() {
        return name;
    }

    String owner() {
        return owner;
    }

    /** The address that asks for JSON. */
    public String url() {
        return url(Format.JSON);
    }

    public String url(Format format) {
        return baseUrl() + format.query();
    }

    /** The address without a query. */
    public String baseUrl() {
        String known = address;
        if (known == null) {
            throw new IllegalStateException(
                    "Report " + name + " has no address yet. Add it to a tenant first.");
        }
        return known;
    }

    /**
     * The rows that the integration user sees today, without the fields that are hidden or not
     * shown.
     */
    public synchronized List<ReportRow> rows() {
        return rows(today(), shownNames());
    }

    /**
     * The visible rows as a table loaded from JSON should hold them, for the given columns or else
     * all that are shown. An empty field is null, an instance its descriptor, several instances one
     * text, money its amount, and a group a list of maps.
     */
    public synchronized List<List<Object>> table(String... selectedColumns) {
        return tableAsOf(today(), selectedColumns);
    }

    /** As {@link #table}, with the effective-dated rows as they are on a day. */
    public synchronized List<List<Object>> tableAsOf(LocalDate day, String... selectedColumns) {
        List<String> names = selectedColumns.length == 0 ? shownNames() : List.of(selectedColumns);
        names.forEach(this::column);
        return rows(day, names).stream().map(row -> TypedValues.plain(row, names)).toList();
    }

    /** The row last added under a key, hidden or not. */
    public synchronized ReportRow row(Object key) {
        List<ReportRow> versions = versions(key);
        return versions.get(versions.size() - 1);
    }

    public synchronized long rowCount() {
        return select(Format.JSON, today()).count();
    }

    public synchronized List<Column> columns() {
        return columns;
    }

    /** Adds rows, also beside others with the same key. */
    public Report add(ReportRow... rows) {
        return addAll(List.of(rows));
    }

    public synchronized Report addAll(Collection<ReportRow> rows) {
        rows.stream().map(row -> stamped(typed(row), null)).toList().forEach(this::store);
        return this;
    }

    /** Adds rows, each in place of all that have its key. */
    public synchronized Report put(ReportRow... rows) {
        requireEditable();
        requireKey();
        for (ReportRow row : Stream.of(rows).map(this::typed).toList()) {
            ReportRow old = stored.get(keyOf(row)).stream().findFirst().orElse(null);
            stored.set(keyOf(row), List.of(stamped(row, old)));
        }
        return this;
    }

    /** Sets one field in the rows with this key. Null empties it. */
    public Report update(Object key, String column, @Nullable Object value) {
        return update(key, row -> row.with(column(column).name(), value));
    }

    public synchronized Report update(Object key, UnaryOperator<ReportRow> change) {
        List<ReportRow> versions = versions(key);
        List<ReportRow> changed =
                versions.stream().map(row -> stamped(typed(change.apply(row)), row)).toList();
        List<Object> oldKey = typedKey(key);
        stored.set(oldKey, changed.stream().filter(row -> keyOf(row).equals(oldKey)).toList());
        changed.stream().filter(row -> !keyOf(row).equals(oldKey)).forEach(this::store);
        return this;
    }

    public synchronized Report updateWhere(
            Predicate<ReportRow> which, UnaryOperator<ReportRow> change) {
        return replaceRows(
                editableRows()
                        .map(row -> which.test(row) ? stamped(typed(change.apply(row)), row) : row)
                        .toList());
    }

    /** Deletes the rows with this key, which must exist. */
    public synchronized Report delete(Object key) {
        versions(key);
        stored.set(typedKey(key), List.of());
        return this;
    }

    public synchronized Report deleteWhere(Predicate<ReportRow> which) {
        return replaceRows(editableRows().filter(which.negate()).toList());
    }

    /** Deletes one row that equals this one, which must exist, and leaves its copies. */
    public synchronized Report deleteOne(ReportRow row) {
        ReportRow wanted = typed(row);
        List<ReportRow> held = new ArrayList<>(stored.get(keyOf(wanted)));
        if (!held.remove(wanted)) {
            throw new IllegalArgumentException("Report %s has no row %s.".formatted(name, wanted));
        }
        stored.set(keyOf(wanted), held);
        return this;
    }

    public synchronized Report clear() {
        stored.editEffective().clear();
        return deleteWhere(row -> true);
    }

    /**
     * Adds an effective-dated row, which {@link Prompt#asOf} shows from that date on. It may lie in
     * the past.
     */
    public synchronized Report hire(LocalDate effectiveDate, ReportRow row) {
        requireKey();
        ReportRow typed = typed(row);
        stored.editEffective().begin(keyOf(typed), effectiveDate, typed);
        return this;
    }

    /** Sets a field of an effective-dated row from a date on, up to that field's next change. */
    public synchronized Report change(
            LocalDate effectiveDate, Object key, String column, @Nullable Object value) {
        stored.editEffective()
                .change(
                        typedKey(key),
                        effectiveDate,
                        column(column).name(),
                        row -> typed(row.with(column, value)));
        return this;
    }

    /** Ends an effective-dated row. The date is the first without it. */
    public synchronized Report terminate(LocalDate effectiveDate, Object key) {
        stored.editEffective().end(typedKey(key), effectiveDate);
        return this;
    }

    /** Purges by age: the rows of earlier days are gone for good. An empty date has no age. */
    public synchronized Report purgeBefore(String dateColumn, LocalDate firstKept) {
        requireDates(dateColumn);
        return purgeWhere(row -> Prompt.isBefore(row.get(dateColumn), firstKept));
    }

    /** Purges by age as the clock moves: a row stays for so many days after its own. */
    public synchronized Report purgeAfterDays(String dateColumn, int days) {
        requireDates(dateColumn);
        purges.keepForDays(dateColumn, days);
        return this;
    }

    /** Purges a person: each row with this value, and every effective-dated version of it. */
    public synchronized Report purge(String column, Object value) {
        Object wanted = keyPart(TypedValues.typed(column(column), value));
        return purgeWhere(row -> keyPart(row.get(column)).equals(wanted));
    }

    /** Makes several edits, of which a response shows all or none. */
    public synchronized Report atomically(Runnable edits) {
        edits.run();
        return this;
    }

    /** Leaves rows out of every response, as a lost permission does. */
    public synchronized Report hideRows(Predicate<ReportRow> which) {
        hiddenRows = hiddenRows == null ? which : hiddenRows.or(which);
        return this;
    }

    /** Keeps a column in the schema but sends it empty, as a lost permission does. */
    public synchronized Report hideColumn(String column) {
        hiddenColumns.add(column(column).name());
        return this;
    }

    /** Shows the hidden rows and columns again. */
    public synchronized Report showAll() {
        hiddenRows = null;
        hiddenColumns.clear();
        return this;
    }

    /** Adds a column that is empty in all rows. */
    public synchronized Report addColumn(Column column) {
        requireUnused(column.name());
        setColumns(Stream.concat(columns.stream(), Stream.of(column)).toList());
        return this;
    }

    /** Removes a column with its values and prompts, and the key if it is part of that. */
    public synchronized Report dropColumn(String column) {
        Column dropped = column(column);
        setColumns(columns.stream().filter(other -> other != dropped).toList());
        prompts.values().removeIf(prompt -> prompt.column().equals(column));
        hiddenColumns.remove(column);
        if (keyColumns.contains(column)) {
            keyColumns = List.of();
        }
        if (column.equals(stampColumn)) {
            stampColumn = null;
        }
        return reshapeRows(row -> row.with(column, null));
    }

    /** Renames a column. Key and prompts follow it. */
    public synchronized Report renameColumn(String column, String newName) {
        requireEditable();
        requireUnused(newName);
        replaceColumn(column, column(column).renamed(newName));
        keyColumns = keyColumns.stream().map(key -> key.equals(column) ? newName : key).toList();
        prompts.replaceAll(
                (alias, prompt) ->
                        prompt.column().equals(column) ? prompt.wiredTo(newName) : prompt);
        if (hiddenColumns.remove(column)) {
            hiddenColumns.add(newName);
        }
        if (column.equals(stampColumn)) {
            stampColumn = newName;
        }
        return reshapeRows(row -> row.with(newName, row.get(column)).with(column, null));
    }

    /** Changes a column's type. Values that don't fit the new type become empty. */
    public synchronized Report retypeColumn(String column, Column.Type type) {
        requireEditable();
        Column retyped = column(column).retyped(type);
        replaceColumn(column, retyped);
        return reshapeRows(row -> row.with(column, TypedValues.ifItFits(retyped, row.get(column))));
    }

    /** Adds a prompt, in place of one with the same name. */
    public synchronized Report putPrompt(Prompt prompt) {
        if (!prompt.isAsOf()) {
            prompt.requireFit(column(prompt.column()));
        }
        prompts.put(prompt.name(), prompt);
        return this;
    }

    /** Changes a prompt, as in {@code changePrompt("Date_End", Prompt::exclusive)}. */
    public synchronized Report changePrompt(String prompt, UnaryOperator<Prompt> change) {
        return putPrompt(change.apply(prompt(prompt)));
    }

    public synchronized Report removePrompt(String prompt) {
        prompts.remove(prompt(prompt).name());
        return this;
    }

    public synchronized Report enable(Quirk... more) {
        quirks.addAll(List.of(more));
        return this;
    }

    public synchronized Report disable(Quirk... fewer) {
        List.of(fewer).forEach(quirks::remove);
        return this;
    }

    /** Writes the whole report as the body of a response, without HTTP. */
    public void writeTo(OutputStream out, Format format) throws IOException {
        select(format, today()).writeTo(out);
    }

    synchronized void servedAt(String baseUrl, Clock tenantClock) {
        address = baseUrl;
        clock = tenantClock;
        replaceRows(stored.undated().map(row -> stamped(row, null)).toList());
    }

    synchronized Snapshot run(Format format, Selection selection) {
        List<RowFilter> filters = new ArrayList<>(selection.filters());
        LocalDate asOf = selection.effectiveDate() == null ? today() : selection.effectiveDate();
        boolean keepEmptyDates = !quirks.contains(Quirk.WINDOWS_SKIP_EMPTY_DATES);
        for (Prompt prompt : prompts.values()) {
            if (!prompt.isAsOf()) {
                prompt.filter(selection.prompts(), column(prompt.column()), keepEmptyDates)
                        .ifPresent(filters::add);
            } else if (selection.effectiveDate() == null) {
                asOf = prompt.date(selection.prompts()).orElse(asOf);
            }
        }
        Instant entered = selection.entryMoment();
        Snapshot snapshot =
                select(
                        format,
                        filters,
                        (entered == null ? stored : stored.enteredBy(entered)).on(asOf));
        if (quirks.contains(Quirk.SHUFFLED_ROWS)) {
            snapshot.shuffle(shuffling);
        }
        return snapshot;
    }

    synchronized Definition definition() {
        boolean dated =
                stored.isEffectiveDated() || prompts.values().stream().anyMatch(Prompt::isAsOf);
        return new Definition(
                new Layout(
                        name,
                        Format.JSON,
                        columns,
                        Set.copyOf(hiddenColumns),
                        EnumSet.copyOf(quirks)),
                keyColumns,
                prompts.values().stream().filter(prompt -> !prompt.isAsOf()).toList(),
                dated,
                stored.keepsEntryHistory());
    }

    synchronized void keepEntryHistory() {
        stored.keepEntryHistory(clock);
    }

    synchronized String schema(boolean simple) {
        if (quirks.contains(Quirk.NO_SCHEMA)) {
            throw new Refusal(404, "No schema is available for this report.");
        }
        Collection<Prompt> listed =
                simple || quirks.contains(Quirk.SCHEMA_WITHOUT_PROMPTS)
                        ? List.of()
                        : prompts.values();
        return SchemaWriter.write(name, columns, listed, simple);
    }

    private List<ReportRow> rows(LocalDate day, List<String> names) {
        // A generated row still has the columns that were dropped.
        Set<String> visible = new HashSet<>(names);
        visible.removeAll(hiddenColumns);
        List<ReportRow> rows = new ArrayList<>();
        select(Format.JSON, day).<RuntimeException>forEach(row -> rows.add(row.only(visible)));
        return rows;
    }

    private List<Column> shownColumns() {
        return columns.stream().filter(Column::isShown).toList();
    }

    private List<String> shownNames() {
        return Column.names(shownColumns());
    }

    private synchronized LocalDate today() {
        return LocalDate.ofInstant(clock.instant(), TypedValues.PACIFIC);
    }

    /** The row with the time of its change, unless the edit gave one or changed nothing. */
    private ReportRow stamped(ReportRow row, @Nullable ReportRow old) {
        if (stampColumn == null) {
            return row;
        }
        Object stamp = row.get(stampColumn);
        boolean due =
                stamp == null
                        || (old != null && stamp.equals(old.get(stampColumn)) && !row.equals(old));
        return due
                ? typed(
                        row.with(
                                stampColumn,
                                column(stampColumn).type() == Column.Type.DATE
                                        ? today()
                                        : clock.instant()))
                : row;
    }

    private synchronized Snapshot select(Format format, LocalDate asOf) {
        return select(format, List.of(), stored.on(asOf));
    }

    private Snapshot select(Format format, List<RowFilter> filters, Stream<ReportRow> all) {
        Stream<ReportRow> held = purges.leftOf(all, today());
        GeneratedRows computed = purges.leftOf(generated, today());
        for (RowFilter filter : filters) {
            held = held.filter(filter.accepts());
            computed = computed.where(filter);
        }
        if (hiddenRows != null) {
            held = held.filter(hiddenRows.negate());
            computed = computed.where(hiddenRows.negate());
        }
        Layout layout =
                new Layout(
                        name,
                        format,
                        shownColumns(),
                        Set.copyOf(hiddenColumns),
                        EnumSet.copyOf(quirks));
        return new Snapshot(
                () -> ReportWriter.of(layout),
                held.collect(Collectors.toCollection(ArrayList::new)),
                computed);
    }

    private synchronized Column column(String column) {
        return Column.find(columns, column);
    }

    private Prompt prompt(String alias) {
        Prompt prompt = prompts.get(alias);
        if (prompt == null) {
            throw new IllegalArgumentException(
                    "There is no prompt " + alias + ". The prompts are " + prompts.keySet() + ".");
        }
        return prompt;
    }

    private void setColumns(List<Column> changed) {
        columns = changed;
        columnNames = Column.names(changed);
    }

    private void replaceColumn(String column, Column replacement) {
        Column old = column(column);
        setColumns(columns.stream().map(other -> other == old ? replacement : other).toList());
    }

    private void requireUnused(String column) {
        if (columnNames.contains(column)) {
            throw new IllegalArgumentException(
                    "Report " + name + " already has a column " + column + ".");
        }
    }

    private ReportRow typed(ReportRow row) {
        return TypedValues.typed(columns, columnNames, row);
    }

    private Stream<ReportRow> editableRows() {
        requireEditable();
        return stored.undated();
    }

    private Report purgeWhere(Predicate<ReportRow> which) {
        stored.purge(which);
        purges.addForGenerated(which);
        return this;
    }

    private void requireDates(String column) {
        Prompt.dateFrom("purge", column).requireFit(column(column));
    }

    private Report reshapeRows(UnaryOperator<ReportRow> change) {
        stored.editEffective().replaceAll(row -> typed(change.apply(row)));
        return replaceRows(stored.undated().map(change).map(this::typed).toList());
    }

    private Report replaceRows(List<ReportRow> rows) {
        stored.replaceUndated(rows, this::keyOf);
        return this;
    }

    private void store(ReportRow row) {
        stored.add(keyOf(row), row);
    }

    private List<Object> keyOf(ReportRow row) {
        return TypedValues.key(keyColumns, row);
    }

    synchronized List<Object> typedKey(Object key) {
        requireKey();
        List<?> parts = TypedValues.asList(key);
        if (parts.size() != keyColumns.size()) {
            throw new IllegalArgumentException(
                    "A key of " + name + " has one value for each of " + keyColumns + ".");
        }
        return IntStream.range(0, parts.size())
                .mapToObj(i -> keyPart(TypedValues.typed(column(keyColumns.get(i)), parts.get(i))))
                .toList();
    }

    private List<ReportRow> versions(Object key) {
        List<ReportRow> versions = stored.get(typedKey(key));
        if (versions.isEmpty()) {
            requireEditable();
            throw new IllegalArgumentException(
                    "Report " + name + " has no row with the key " + key + ".");
        }
        return versions;
    }

    private void requireKey() {
        if (keyColumns.isEmpty()) {
            throw new IllegalStateException(
                    "Report " + name + " has no key. Declare one, or pick rows by a condition.");
        }
    }

    private void requireEditable() {
        if (generated != GeneratedRows.NONE) {
            throw new IllegalStateException(
                    "The rows of "
                            + name
                            + " are generated, so rows can only be added or hidden, and added ones edited by their key. Use an editable report.");
        }
    }

    /** Defines a report. */
    public static final class Builder {
        private final String name;
        private final List<Column> columns = new ArrayList<>();
        private final List<Prompt> prompts = new ArrayList<>();
        private final List<ReportRow> rows = new ArrayList<>();
        private final List<Quirk> quirks = new ArrayList<>();
        private List<String> key = List.of();
        private String owner = Tenant.DEFAULT_OWNER;
        private GeneratedRows generated = GeneratedRows.NONE;
        @Nullable private String stampColumn;

        private Builder(String name) {
            this.name = name;
        }

        /** The owner in the report's address. Default {@code isu}. */
        public Builder owner(String owner) {
            this.owner = owner;
            return this;
        }

        /** Makes it one of Workday's own reports, at {@code systemreport2} and without an owner. */
        public Builder standard() {
            return owner(ReportService.NO_OWNER);
        }

        public Builder columns(Column... more) {
            columns.addAll(List.of(more));
            return this;
        }

        /** The columns by which edits find rows. Nothing makes them unique. */
        public Builder key(String... columns) {
            key = List.of(columns);
            return this;
        }

        public Builder prompts(Prompt... more) {
            prompts.addAll(List.of(more));
            return this;
        }

        /**
         * Keeps the time of each row's last change in a date or date-time column, by the tenant's
         * clock. An edit that sets that column itself is left as it is.
         */
        public Builder stampChanges(String column) {
            stampColumn = column;
            return this;
        }

        /** Adds a row from one value for each column declared so far. */
        public Builder row(Object... values) {
            if (values.length != columns.size()) {
                throw new IllegalArgumentException(
                        "Give one value for each of " + Column.names(columns) + ".");
            }
            rows.add(
                    new ReportRow(
                            Column.names(columns),
                            Arrays.copyOf(values, values.length, Object[].class)));
            return this;
        }

        public Builder rows(Collection<ReportRow> more) {
            rows.addAll(more);
            return this;
        }

        /**
         * Rows that are computed for each response and never held. The function must give the same
         * row for the same index, with values of the columns' own classes. Prompts on the ascending
         * columns, which must never be empty, find their rows without a scan.
         */
        public Builder generatedRows(
                long count, LongFunction<ReportRow> row, String... ascendingColumns) {
            generated =
                    new GeneratedRows(0, count, row, Set.of(ascendingColumns), GeneratedRows.ALL);
            return this;
        }

        public Builder enable(Quirk... more) {
            quirks.addAll(List.of(more));
            return this;
        }

        public Report build() {
            return new Report(this);
        }
    }
}
