package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.Bare;
import io.github.flinkworkday.simulator.WqlQuery.Reference;
import io.github.flinkworkday.simulator.WqlQuery.Value;
import io.github.flinkworkday.simulator.WqlQuery.Values;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the parameters of a query into what it asks of the report behind its data source. */
final class WqlParameters {
    private final DataSource source;
    private final Definition definition;
    private final Map<String, List<String>> prompts = new LinkedHashMap<>();
    @Nullable private RowFilter sourceFilter;
    @Nullable private LocalDate effectiveDate;
    @Nullable private Instant entryMoment;

    WqlParameters(DataSource source, Definition definition, Map<String, Value> given) {
        this.source = source;
        this.definition = definition;
        given.forEach(this::take);
        if (sourceFilter == null && source.isFilterRequired()) {
            throw Refusal.invalidQuery(
                    "The data source " + source.alias() + " requires a dataSourceFilter.");
        }
    }

    Selection selection(List<RowFilter> conditions) {
        return new Selection(
                prompts,
                Stream.concat(conditions.stream(), Stream.ofNullable(sourceFilter)).toList(),
                effectiveDate,
                entryMoment);
    }

    private void take(String alias, Value value) {
        if (alias.equals("dataSourceFilter")) {
            sourceFilter = new RowFilter("", RowFilter.Side.NEITHER, filter(value));
        } else if (alias.equals("effectiveAsOfDate") && definition.effectiveDated()) {
            effectiveDate = (LocalDate) WqlValues.read(Column.date(alias), value);
        } else if (alias.equals("effectiveAsOfMoment") && definition.effectiveDated()) {
            effectiveDate = Prompt.day(WqlValues.read(Column.dateTime(alias), value));
        } else if (alias.equals("entryMoment") && definition.entryDated()) {
            entryMoment = (Instant) WqlValues.read(Column.dateTime(alias), value);
        } else if (alias.equals("entryDate") && definition.entryDated()) {
            LocalDate day = (LocalDate) WqlValues.read(Column.date(alias), value);
            entryMoment = Prompt.moment(day.plusDays(1)).minusSeconds(1);
        } else {
            takePrompt(declared(alias), value);
        }
    }

    private Predicate<ReportRow> filter(Value value) {
        Predicate<ReportRow> filter =
                value instanceof Bare alias ? source.filters().get(alias.word()) : null;
        if (filter == null) {
            throw Refusal.invalidQuery(
                    "Enter a valid dataSourceFilter for " + source.alias() + ".");
        }
        return filter;
    }

    private Column declared(String alias) {
        return definition.parameters().stream()
                .filter(prompt -> prompt.name().equals(alias))
                .findFirst()
                .orElseThrow(
                        () ->
                                Refusal.invalidQuery(
                                        alias + " is not a parameter of " + source.alias() + "."))
                .declared(definition.layout().columns());
    }

    /** Writes the value as a report's URL would have it. */
    private void takePrompt(Column declared, Value value) {
        if (declared.type() != Column.Type.MULTI_INSTANCE) {
            prompts.put(
                    declared.name(), List.of(TypedValues.text(WqlValues.read(declared, value))));
            return;
        }
        List<Value> members = value instanceof Values list ? list.members() : List.of(value);
        Map<String, String> idsByType =
                members.stream()
                        .map(member -> (Reference) WqlValues.read(declared, member))
                        .collect(
                                Collectors.groupingBy(
                                        Reference::idType,
                                        Collectors.mapping(
                                                Reference::id, Collectors.joining("!"))));
        idsByType.forEach((type, ids) -> prompts.put(declared.name() + "!" + type, List.of(ids)));
    }
}
