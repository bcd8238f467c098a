package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.Aggregate;
import io.github.flinkworkday.simulator.WqlQuery.Condition;
import io.github.flinkworkday.simulator.WqlQuery.Item;
import io.github.flinkworkday.simulator.WqlQuery.Order;
import io.github.flinkworkday.simulator.WqlQuery.Term;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One run of a query: picks the rows, groups them, orders them, and takes the selected fields. */
final class WqlRun {
    private static final int MOST_RELATED = 500;

    private final WqlQuery query;
    private final DataSource source;
    private final WqlValues values;
    private final Definition definition;
    private final List<WqlField> fields;
    private final WqlGroups groups;

    WqlRun(WqlQuery query, DataSource source, Set<WqlQuirk> quirks) {
        this.query = query;
        this.source = source;
        this.values = new WqlValues(quirks);
        this.definition = source.report().definition();
        this.fields = source.fields(definition);
        this.groups = new WqlGroups(fields, query.groupBy(), values);
    }

    WqlResult result() {
        query.memberConditions().keySet().forEach(alias -> WqlField.find(fields, alias));
        List<WqlField> selected = selected(query.select(), this::resultField);
        List<RowFilter> conditions =
                new WqlConditions(term -> plainField(fields, term), values).filters(query.where());
        Selection selection =
                new WqlParameters(source, definition, query.parameters()).selection(conditions);
        Snapshot snapshot = source.report().run(Format.JSON, selection);

        List<ReportRow> rows = snapshot.rows();
        if (query.aggregates()) {
            rows =
                    groups.of(rows).stream()
                            .filter(
                                    new WqlConditions(this::namedField, values)
                                            .test(query.having()))
                            .toList();
        } else if (!query.having().equals(Condition.ALWAYS)) {
            throw Refusal.invalidQuery("HAVING needs an aggregate.");
        }
        if (!isInOrder(snapshot, rows)) {
            rows = ordered(rows);
        }
        rows = rows.subList(0, Math.min(rows.size(), query.limit()));

        Layout layout =
                new Layout(
                        source.alias(),
                        Format.JSON,
                        columns(selected),
                        Set.of(),
                        definition.layout().quirks());
        List<String> names = Column.names(layout.columns());
        List<ReportRow> projected = ComputedList.mapped(rows, row -> project(selected, names, row));
        // A list that is too long must fail the query before the first byte is sent.
        return new WqlResult(
                layout, values.has(WqlQuirk.LONG_LISTS_FAIL) ? List.copyOf(projected) : projected);
    }

    private static WqlField plainField(List<WqlField> among, Term term) {
        if (term.aggregate() != Aggregate.NONE) {
            throw Refusal.invalidQuery(term.aggregate() + " is not valid here.");
        }
        return WqlField.find(among, term.field());
    }

    private WqlField resultField(Term term) {
        return query.aggregates() ? groups.field(term) : plainField(fields, term);
    }

    /** {@code HAVING} and {@code ORDER BY} may also use the names that {@code AS} gives. */
    private WqlField namedField(Term term) {
        return resultField(
                query.select().stream()
                        .filter(item -> item.name().equals(term.name()))
                        .map(Item::term)
                        .findFirst()
                        .orElse(term));
    }

    private List<WqlField> selected(List<Item> items, Function<Term, WqlField> resolve) {
        Map<String, WqlField> selected = new LinkedHashMap<>();
        for (Item item : items) {
            if (selected.put(item.name(), selected(item, resolve.apply(item.term()))) != null) {
                throw Refusal.invalidQuery(
                        "The field " + item.name() + " was selected more than once.");
            }
        }
        return List.copyOf(selected.values());
    }

    private WqlField selected(Item item, WqlField field) {
        Condition onMembers =
                query.memberConditions().getOrDefault(field.alias(), Condition.ALWAYS);
        if (item.related().isEmpty() && onMembers.equals(Condition.ALWAYS)) {
            return new WqlField(field.column().renamed(item.name()), field.reader());
        }
        Function<Term, WqlField> resolve = term -> plainField(field.related(), term);
        List<WqlField> related = selected(item.related(), resolve);
        Predicate<ReportRow> keeps = new WqlConditions(resolve, values).test(onMembers);
        return new WqlField(
                field.column().renamed(item.name()),
                row -> members(field.read(row), keeps, related));
    }

    /** The members of a value that pass {@code WHERE ON}, each with the fields asked of it. */
    @Nullable
    private Object members(
            @Nullable Object value, Predicate<ReportRow> keeps, List<WqlField> related) {
        if (value == null || value instanceof Raw) {
            return value;
        }
        List<Object> kept = new ArrayList<>();
        for (Object member : TypedValues.asList(value)) {
            ReportRow row = WqlField.asRow(member);
            if (keeps.test(row)) {
                List<Column> columns = columns(related);
                kept.add(
                        related.isEmpty()
                                ? member
                                : new WqlWriter.Related(
                                        WqlField.asInstance(member),
                                        columns,
                                        project(related, Column.names(columns), row)));
            }
        }
        if (kept.size() > MOST_RELATED && values.has(WqlQuirk.LONG_LISTS_FAIL)) {
            throw Refusal.invalidQuery(
                    "A related field has more than " + MOST_RELATED + " values.");
        }
        if (kept.isEmpty()) {
            return null;
        }
        return value instanceof List
                ? kept.subList(0, Math.min(kept.size(), MOST_RELATED))
                : kept.get(0);
    }

    private boolean isInOrder(Snapshot snapshot, List<ReportRow> rows) {
        List<String> aliases =
                query.orderBy().stream().map(order -> namedField(order.term()).alias()).toList();
        if (aliases.isEmpty() || rows.isEmpty()) {
            return true;
        }
        if (query.aggregates() || query.orderBy().stream().anyMatch(Order::descending)) {
            return false;
        }
        return snapshot.ascendsIn(
                aliases.stream()
                        .map(alias -> DataSource.sortingLike(alias, definition, rows.get(0)))
                        .toList());
    }

    /** Sorts the values that decide the order, so that generated rows need not be held. */
    private List<ReportRow> ordered(List<ReportRow> rows) {
        List<Order> orders = query.orderBy();
        List<WqlField> keyFields = orders.stream().map(Order::term).map(this::namedField).toList();
        Object[][] keys = new Object[orders.size()][rows.size()];
        for (int place = 0; place < rows.size(); place++) {
            ReportRow row = rows.get(place);
            for (int i = 0; i < keys.length; i++) {
                keys[i][place] = values.comparableOrNull(keyFields.get(i).read(row));
            }
        }
        List<Comparator<Integer>> byKey = new ArrayList<>();
        for (int i = 0; i < keys.length; i++) {
            Object[] key = keys[i];
            Comparator<Integer> ascending = (left, right) -> values.compare(key[left], key[right]);
            byKey.add(orders.get(i).descending() ? ascending.reversed() : ascending);
        }
        Comparator<Integer> order = byKey.stream().reduce(Comparator::thenComparing).orElseThrow();
        int[] places =
                IntStream.range(0, rows.size())
                        .boxed()
                        .sorted(order)
                        .mapToInt(Integer::intValue)
                        .toArray();
        return new ComputedList<>(places.length, place -> rows.get(places[place]));
    }

    private static List<Column> columns(List<WqlField> fields) {
        return fields.stream().map(WqlField::column).toList();
    }

    private static ReportRow project(List<WqlField> fields, List<String> names, ReportRow row) {
        Object[] projected = new Object[fields.size()];
        for (int i = 0; i < projected.length; i++) {
            projected[i] = fields.get(i).read(row);
        }
        return new ReportRow(names, projected);
    }
}
