package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.decoder.JsonValue;

import org.apache.flink.annotation.Internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a query can read FROM. A list of them tells only the names and the description. */
@Internal
public final class DataSource {
    /** The parameter that chooses one of the {@link #filters}. */
    public static final String FILTER = "dataSourceFilter";

    public final String id;
    public final String alias;
    public final String label;
    public final String description;
    public final boolean takesEffectiveDate;
    public final boolean takesEntryMoment;
    public final boolean needsFilter;

    /** The aliases that {@code dataSourceFilter} takes. */
    public final List<String> filters;

    public final List<String> requiredParameters;

    /** Required or not, by their aliases. */
    final Map<String, WqlField.Kind> parameters;

    DataSource(JsonValue listed) {
        this.id = listed.text("id");
        this.alias = listed.text("alias");
        this.label = listed.text("descriptor");
        this.description = listed.text("description");
        this.takesEffectiveDate = listed.isTrue("supportsEffectiveDate");
        this.takesEntryMoment = listed.isTrue("supportsEntryDate");
        this.needsFilter = listed.isTrue("filterIsRequired");
        this.filters = aliases(listed.list("dataSourceFilters"));
        this.requiredParameters = aliases(listed.list("requiredParameters"));
        this.parameters = parametersOf(listed);
    }

    /** The error for a query with just these parameters, if it needs another. */
    public Optional<WorkdayException> lacking(Set<String> given) {
        if (needsFilter && !given.contains(FILTER)) {
            return Optional.of(
                    Errors.settings(
                            "The data source %s needs a filter. Set 'prompt.%s' to one of %s.",
                            alias, FILTER, filters));
        }
        return requiredParameters.stream()
                .filter(parameter -> !given.contains(parameter))
                .findFirst()
                .map(
                        parameter ->
                                Errors.settings(
                                        "The data source %s needs the parameters %s. Set 'prompt.%s'.",
                                        alias, requiredParameters, parameter));
    }

    /** Of a data source or a filter. */
    static Map<String, WqlField.Kind> parametersOf(JsonValue listed) {
        Map<String, WqlField.Kind> kinds = new LinkedHashMap<>();
        Stream.concat(
                        listed.list("requiredParameters").stream(),
                        listed.list("optionalParameters").stream())
                .map(WqlField::new)
                .forEach(parameter -> kinds.put(parameter.alias, parameter.kind));
        return kinds;
    }

    private static List<String> aliases(List<JsonValue> listed) {
        return listed.stream()
                .map(item -> item.text("alias"))
                .collect(Collectors.toUnmodifiableList());
    }
}
