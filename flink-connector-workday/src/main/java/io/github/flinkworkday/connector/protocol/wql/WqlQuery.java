package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.protocol.wql.WqlParser.Clause;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Preconditions;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A query, to which conditions and parameters can be added. Its text is {@link #toString}. */
@Internal
public final class WqlQuery implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The field that identifies a row of most data sources. */
    public static final String ID = "workdayID";

    final List<Selected> items;

    private final Map<String, String> parameters;
    private final String dataSource;

    /** The parameters in the brackets after the data source. */
    private final Map<String, String> arguments;

    /** The clauses after FROM. */
    private final Map<Clause, String> rest;

    WqlQuery(
            Map<String, String> parameters,
            List<Selected> items,
            String dataSource,
            Map<String, String> arguments,
            Map<Clause, String> rest) {
        this.parameters = parameters;
        this.items = List.copyOf(items);
        this.dataSource = dataSource;
        this.arguments = arguments;
        this.rest = rest;
    }

    /** Refuses a text that is no query. */
    public static WqlQuery parse(String text) {
        return WqlParser.parse(text);
    }

    public static WqlQuery of(String dataSource, List<String> fields) {
        List<Selected> items =
                fields.stream()
                        .map(WqlText::name)
                        .map(Selected::field)
                        .collect(Collectors.toList());
        return new WqlQuery(Map.of(), items, WqlText.name(dataSource), Map.of(), Map.of());
    }

    public String dataSource() {
        return dataSource;
    }

    /** The keys of a row. */
    public List<String> names() {
        return items.stream().map(item -> item.name).collect(Collectors.toList());
    }

    /** The data source's field that a column holds, unless it holds an aggregate or a group. */
    public Optional<String> fieldOf(String column) {
        return items.stream()
                .filter(item -> item.isPlain() && item.name.equalsIgnoreCase(column))
                .map(item -> item.field)
                .findFirst();
    }

    /** The column that holds a field of the data source. */
    public Optional<String> columnOf(String field) {
        return items.stream()
                .filter(item -> item.isPlain() && item.field.equalsIgnoreCase(field))
                .map(item -> item.name)
                .findFirst();
    }

    /**
     * Keeps the items that fill these columns, and at least one. Other clauses may name any item,
     * so then all stay.
     */
    public WqlQuery selecting(Collection<String> columns) {
        if (aggregates()
                || rest.containsKey(Clause.WHERE_ON)
                || rest.containsKey(Clause.ORDER_BY)
                || !parameters.isEmpty()) {
            return this;
        }
        List<Selected> kept = new ArrayList<>();
        for (Selected item : items) {
            if (columns.stream().anyMatch(item::fills)) {
                kept.add(item);
            }
        }
        return withItems(kept.isEmpty() ? items.subList(0, 1) : kept);
    }

    /** Whether a condition in the WHERE only removes rows of the result, and changes no other. */
    public boolean takesConditions() {
        return !hasLimit() && !aggregates();
    }

    /** Only if it {@link #takesConditions}. */
    public WqlQuery where(String condition) {
        Preconditions.checkState(
                takesConditions(), "A condition would change the other rows of this query");
        return and(condition);
    }

    WqlQuery and(String condition) {
        String before = rest.get(Clause.WHERE);
        return with(
                Clause.WHERE,
                before == null ? condition : "(" + before + ") AND (" + condition + ")");
    }

    /** Whether it leaves out some of its data source's rows. */
    public boolean picksRows() {
        return hasLimit() || rest.containsKey(Clause.WHERE);
    }

    boolean hasLimit() {
        return rest.containsKey(Clause.LIMIT);
    }

    boolean aggregates() {
        return rest.containsKey(Clause.GROUP_BY)
                || rest.containsKey(Clause.HAVING)
                || items.stream().anyMatch(item -> !item.function.isEmpty());
    }

    /** The fields after GROUP BY. */
    List<String> groups() {
        return Stream.of(rest.getOrDefault(Clause.GROUP_BY, "").split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(name -> fieldOf(name).orElse(name))
                .collect(Collectors.toList());
    }

    /** The parameters of both places, with their values as they are written. */
    Map<String, String> allParameters() {
        Map<String, String> all = new LinkedHashMap<>(parameters);
        all.putAll(arguments);
        return all;
    }

    public WqlQuery withFilter(String alias) {
        return withParameter(DataSource.FILTER, WqlText.name(alias));
    }

    /** Replaces a parameter where it stands, or else gives it to the data source. */
    WqlQuery withParameter(String name, String literal) {
        Map<String, String> leading = new LinkedHashMap<>(parameters);
        Map<String, String> bracketed = new LinkedHashMap<>(arguments);
        (leading.containsKey(name) ? leading : bracketed).put(name, literal);
        return new WqlQuery(leading, items, dataSource, bracketed, rest);
    }

    WqlQuery withItems(List<Selected> newItems) {
        return new WqlQuery(parameters, newItems, dataSource, arguments, rest);
    }

    /**
     * A table has no order, so the query's own counts only where it chooses the rows of a LIMIT.
     */
    WqlQuery orderedBy(List<String> fields) {
        List<String> order = new ArrayList<>();
        if (hasLimit() && rest.containsKey(Clause.ORDER_BY)) {
            order.add(rest.get(Clause.ORDER_BY));
        }
        List<String> named = List.of(String.join(" ", order).split("[ ,]+"));
        fields.stream()
                .filter(field -> !named.contains(field))
                .forEach(field -> order.add(field + " ASC"));
        return order.isEmpty() ? this : with(Clause.ORDER_BY, String.join(", ", order));
    }

    WqlQuery firstRow() {
        return with(Clause.LIMIT, "1");
    }

    /**
     * What decides the rows and what a name means: all but the parameters, the plain fields and an
     * order that chooses nothing.
     */
    String meaning() {
        List<String> parts = new ArrayList<>();
        addMeanings(items, parts);
        Collections.sort(parts);
        parts.add(dataSource);
        rest.forEach(
                (clause, text) -> {
                    if (clause != Clause.ORDER_BY || hasLimit()) {
                        parts.add(clause + " " + text);
                    }
                });
        return Token.allOf(String.join(" , ", parts)).stream()
                .map(Token::normalized)
                .collect(Collectors.joining(" "));
    }

    private static void addMeanings(List<Selected> items, List<String> meanings) {
        for (Selected item : items) {
            if (!item.name.equals(item.field) || !item.function.isEmpty()) {
                meanings.add(
                        (item.members.isEmpty() ? item.expression : item.field)
                                + " AS "
                                + item.name);
            }
            addMeanings(item.members, meanings);
        }
    }

    private WqlQuery with(Clause clause, String text) {
        Map<Clause, String> clauses = new EnumMap<>(Clause.class);
        clauses.putAll(rest);
        clauses.put(clause, text);
        return new WqlQuery(parameters, items, dataSource, arguments, clauses);
    }

    private static String assignments(Map<String, String> values) {
        return values.entrySet().stream()
                .map(value -> value.getKey() + " = " + value.getValue())
                .collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ");
        if (!parameters.isEmpty()) {
            text.add("PARAMETERS").add(assignments(parameters));
        }
        text.add("SELECT").add(Selected.join(items)).add("FROM").add(dataSource);
        if (!arguments.isEmpty()) {
            text.add("(" + assignments(arguments) + ")");
        }
        rest.forEach((clause, body) -> text.add(clause.toString()).add(body));
        return text.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WqlQuery && other.toString().equals(toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }
}
