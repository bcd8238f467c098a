package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.spec.ReportTable;

import javax.annotation.Nullable;

import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What a scan adds to a table's WQL. Flink applies all of it again, so any part can be left out.
 */
final class WqlPushDown {
    private static final long NO_LIMIT = Long.MAX_VALUE;

    static final WqlPushDown NONE = new WqlPushDown(List.of(), NO_LIMIT);

    private static final int LIMIT_BELOW = 1_000_000;
    private static final int LONGEST_IN_URL = 2_048;
    private static final int LONGEST_IN_BODY = 16_000;

    /** For what a request adds: a window's bounds, parameters, and the order of its pages. */
    private static final int RESERVED_LENGTH = 600;

    private final List<String> conditions;
    private final long limit;

    private WqlPushDown(List<String> conditions, long limit) {
        this.conditions = conditions;
        this.limit = limit;
    }

    WqlPushDown and(String condition) {
        return new WqlPushDown(
                Stream.concat(conditions.stream(), Stream.of(condition))
                        .distinct()
                        .collect(Collectors.toList()),
                limit);
    }

    WqlPushDown limitedTo(long rows) {
        return new WqlPushDown(conditions, rows);
    }

    /**
     * The query also loses the fields that the table's layout does not read. A report stays as it
     * is.
     */
    ReportTable applyTo(ReportTable table) {
        return table.wqlQuery()
                .map(
                        whole ->
                                table.layout.withRawRow
                                        ? whole
                                        : whole.selecting(table.layout.type.getFieldNames()))
                .map(this::narrowed)
                .map(table::withQuery)
                .orElse(table);
    }

    private WqlQuery narrowed(WqlQuery selected) {
        // A tenant may refuse POST, so no filter makes a query need it.
        int longest = lengthInUrl(selected) > LONGEST_IN_URL ? LONGEST_IN_BODY : LONGEST_IN_URL;
        WqlQuery query = selected;
        for (String condition : conditions) {
            WqlQuery narrower = query.where(condition);
            if (lengthInUrl(narrower) + RESERVED_LENGTH <= longest) {
                query = narrower;
            }
        }
        // Rows that a condition brings may still fail its filter, and would count for the limit.
        boolean takesLimit =
                conditions.isEmpty() && query.takesConditions() && limit > 0 && limit < LIMIT_BELOW;
        return takesLimit ? WqlQuery.parse(query + " LIMIT " + limit) : query;
    }

    private static int lengthInUrl(WqlQuery query) {
        return URLEncoder.encode(query.toString(), UTF_8).replace("+", "%20").length();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WqlPushDown
                && ((WqlPushDown) other).conditions.equals(conditions)
                && ((WqlPushDown) other).limit == limit;
    }

    @Override
    public int hashCode() {
        return Objects.hash(conditions, limit);
    }
}
