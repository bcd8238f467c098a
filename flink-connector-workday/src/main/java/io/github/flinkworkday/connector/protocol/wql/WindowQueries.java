package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.Query;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.protocol.wql.WqlField.Kind;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Writes the query for one window: a cursor's bounds go in its WHERE, and other prompts are
 * parameters.
 */
final class WindowQueries {

    static final String ENTRY_MOMENT = "entryMoment";
    static final String ENTRY_DATE = "entryDate";

    private final WqlQuery query;
    private final Discovery discovery;

    WindowQueries(WqlQuery query, Discovery discovery) {
        this.query = query;
        this.discovery = discovery;
    }

    WqlQuery of(Map<String, String> prompts, Traffic traffic) throws RequestFailure {
        Map<String, String> left = new LinkedHashMap<>(prompts);
        WqlQuery written = query;
        for (String column : query.names()) {
            written = bounded(written, column, left);
        }
        String filter = left.remove(DataSource.FILTER);
        if (filter != null) {
            written = written.withFilter(filter.strip());
        }
        if (left.isEmpty()) {
            return written;
        }
        Map<String, Kind> kinds = parametersOf(written, traffic);
        for (Map.Entry<String, String> prompt : left.entrySet()) {
            String alias = aliasOf(prompt.getKey());
            Kind kind = kinds.get(alias);
            if (kind == null) {
                throw unknown(alias, kinds.keySet());
            }
            written =
                    written.withParameter(
                            alias, ParameterValues.write(prompt.getKey(), kind, prompt.getValue()));
        }
        return written;
    }

    /**
     * Says so if a query that Workday has refused lacks a filter or a parameter that its data
     * source needs.
     */
    WorkdayException explain(WorkdayException refusal, WqlQuery refused, Traffic traffic)
            throws RequestFailure {
        if (refusal.getRemedy() != Remedy.CORRECT_QUERY) {
            return refusal;
        }
        DataSource source = discovery.requireSource(query.dataSource(), traffic);
        return source.lacking(refused.allParameters().keySet()).orElse(refusal);
    }

    /** Without an instance's type of id. */
    static String aliasOf(String prompt) {
        return prompt.replaceFirst("(?s)!.*", "");
    }

    /** Takes a column's bounds out of the prompts, if they have any. */
    private static WqlQuery bounded(WqlQuery query, String column, Map<String, String> prompts) {
        Query.Bounds bounds = new Query.Bounds(column);
        String first = prompts.remove(bounds.first);
        String last = prompts.remove(bounds.last);
        boolean withUndated = prompts.remove(bounds.undated) != null;
        if (first == null) {
            return query;
        }
        String field = query.fieldOf(column).orElseThrow();
        List<String> comparisons = new ArrayList<>();
        ParameterValues.bound(first).ifPresent(value -> comparisons.add(field + " >= " + value));
        Optional.ofNullable(last)
                .flatMap(ParameterValues::bound)
                .ifPresent(value -> comparisons.add(field + " <= " + value));
        // How an empty field compares is not known.
        comparisons.add(field + " is not empty");
        String dated = String.join(" AND ", comparisons);
        return query.and(withUndated ? "(" + dated + ") OR " + field + " is empty" : dated);
    }

    /** Workday might ignore a parameter that it does not know, so none other is sent. */
    private Map<String, Kind> parametersOf(WqlQuery written, Traffic traffic)
            throws RequestFailure {
        DataSource source = discovery.requireSource(query.dataSource(), traffic);
        Map<String, Kind> kinds = new TreeMap<>();
        query.allParameters()
                .forEach((alias, value) -> kinds.put(alias, ParameterValues.kindOf(value)));
        kinds.putAll(source.parameters);
        String filter = written.allParameters().get(DataSource.FILTER);
        if (filter != null) {
            kinds.putAll(discovery.parametersOfFilter(source, filter, traffic));
        }
        if (source.takesEffectiveDate) {
            kinds.putAll(
                    Map.of("effectiveAsOfDate", Kind.DATE, "effectiveAsOfMoment", Kind.MOMENT));
        }
        if (source.takesEntryMoment) {
            kinds.putAll(Map.of(ENTRY_DATE, Kind.DATE, ENTRY_MOMENT, Kind.MOMENT));
        }
        return kinds;
    }

    private WorkdayException unknown(String alias, Set<String> known) {
        return Errors.settings(
                "The data source %s has no parameter %s%s.%s A parameter of a field must stand in the query's PARAMETERS, with any value.",
                query.dataSource(),
                Errors.quote(alias),
                known.isEmpty() ? ", nor any other" : ", only " + known,
                Errors.didYouMean(alias, known));
    }
}
