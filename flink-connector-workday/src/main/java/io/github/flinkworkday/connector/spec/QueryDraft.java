package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.protocol.Query;
import io.github.flinkworkday.connector.protocol.wql.DataSource;
import io.github.flinkworkday.connector.protocol.wql.WqlField;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.protocol.wql.WqlText;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A first query of a data source, for a user to edit. */
final class QueryDraft {
    /** A data source may have thousands of fields, and each costs the tenant time. */
    private static final int MOST_FIELDS = 50;

    /** Fields that move when a row changes, the likeliest first. */
    private static final List<String> CHANGE_STAMPS =
            List.of("lastFunctionallyUpdated", "lastUpdatedDateTime");

    private QueryDraft() {}

    /**
     * @param hasFilter whether an option chooses the filter
     * @param notes gets what the user should look at
     */
    static WqlQuery of(
            DataSources tenant, String alias, boolean hasFilter, Consumer<String> notes) {
        DataSource source = tenant.require(alias);
        List<WqlField> fields = new ArrayList<>(tenant.fields(source));
        fields.removeIf(field -> !WqlText.isName(field.alias));
        if (fields.isEmpty()) {
            throw Errors.report(
                    "Workday does not list the fields of %s. Write a query, or have one written by the task Convert Report to WQL, and describe that.",
                    source.alias);
        }
        fields.sort(Comparator.comparing(QueryDraft::rank));
        int count = Math.min(MOST_FIELDS, fields.size());
        for (WqlField other : fields.subList(count, fields.size())) {
            notes.accept(
                    String.format(
                            "Not selected: %s (%s), %s",
                            other.alias, other.kind.name().toLowerCase(Locale.ROOT), other.label));
        }
        WqlQuery query =
                WqlQuery.of(
                        source.alias,
                        fields.stream()
                                .limit(count)
                                .map(field -> field.alias)
                                .distinct()
                                .collect(Collectors.toList()));
        if (source.takesEffectiveDate) {
            notes.accept(
                    "This data source can be read as of past dates, with a partition whose prompt is effectiveAsOfDate.");
        }
        if (!source.filters.isEmpty()) {
            notes.accept(
                    "Its filters, for "
                            + DataSource.FILTER
                            + ": "
                            + String.join(", ", source.filters)
                            + ".");
        }
        return source.needsFilter && !hasFilter ? withUsualFilter(query, source) : query;
    }

    static Optional<String> changeStamp(Query query) {
        return CHANGE_STAMPS.stream()
                .map(query::columnOf)
                .flatMap(Optional::stream)
                .filter(query::takesCursor)
                .findFirst();
    }

    /** The key and the cursor come first, and calculated fields, which are slow, last. */
    private static int rank(WqlField field) {
        if (field.alias.equals(WqlQuery.ID)) {
            return 0;
        } else if (CHANGE_STAMPS.contains(field.alias)) {
            return 1;
        }
        return field.alias.startsWith("cf_") ? 3 : 2;
    }

    /**
     * Any other choice would be a guess at which rows are meant, which the trial of the query then
     * asks.
     */
    private static WqlQuery withUsualFilter(WqlQuery query, DataSource source) {
        return source.filters.stream()
                .filter(
                        filter ->
                                source.filters.size() == 1
                                        || filter.equalsIgnoreCase(source.alias + "Filter"))
                .findFirst()
                .map(query::withFilter)
                .orElse(query);
    }
}
