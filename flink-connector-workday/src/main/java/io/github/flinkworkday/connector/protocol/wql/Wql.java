package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Address;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.protocol.Query;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import com.dynatrace.hash4j.hashing.Hashing;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Workday Query Language: a query of the user's own, which needs no report. */
@Internal
public final class Wql implements Protocol, Query {
    private static final long serialVersionUID = 1L;

    /** A date, which a converted report may have frozen, or an expression in its place. */
    private static final Pattern DATED = Pattern.compile("'(\\d{4}-\\d\\d-\\d\\d.*|\\{.*})'");

    private static final Map<Remedy, Remedy> OWN_REMEDIES =
            Map.of(
                    Remedy.TRY_LATER, Remedy.TRY_QUERY_LATER,
                    Remedy.CUT_REQUESTS, Remedy.CUT_QUERY,
                    Remedy.RAISE_TIMEOUT_OR_CUT_REQUESTS, Remedy.CUT_QUERY,
                    Remedy.CHECK_CURSOR_PROMPTS, Remedy.CHECK_QUERY_CURSOR);

    public final WqlQuery query;

    private final WqlUrl url;

    public Wql(Address address, WqlQuery query) {
        this.url = new WqlUrl(address);
        this.query = query;
    }

    /** See {@link #withOwnRemedy}. */
    public static WorkdayException withQueryRemedy(WorkdayException error) {
        Remedy own = error.getRemedy() == null ? null : OWN_REMEDIES.get(error.getRemedy());
        return own == null ? error : error.withRemedy(own).concerningTenant(error.concernsTenant());
    }

    @Override
    public Connection connect(Endpoint endpoint) {
        return new WqlConnection(query, new WqlClient(endpoint));
    }

    @Override
    public Map<String, String> pasted() {
        Map<String, String> dates = new LinkedHashMap<>();
        query.allParameters()
                .forEach(
                        (alias, literal) -> {
                            Matcher dated = DATED.matcher(literal);
                            if (dated.matches()) {
                                dates.put(alias, dated.group(1));
                            }
                        });
        return dates;
    }

    /** A parameter is judged when the query is written. */
    @Override
    public boolean isPrompt(String name) {
        return false;
    }

    @Override
    public Map<String, String> fingerprints() {
        Map<String, String> parts = query.allParameters();
        parts.put("FROM " + query.dataSource(), query.meaning());
        parts.replaceAll(
                (name, text) -> String.format("#%016x", Hashing.xxh3_64().hashCharsToLong(text)));
        return parts;
    }

    @Override
    public Optional<String> tenantName() {
        return url.tenantName();
    }

    @Override
    public Optional<String> tokenUrl() {
        return url.tokenUrl();
    }

    @Override
    public boolean carriesIds() {
        return true;
    }

    @Override
    public void requireSendable(Set<String> prompts) {
        prompts.forEach(prompt -> WqlText.name(WindowQueries.aliasOf(prompt)));
    }

    @Override
    public void requireCarried(RowType columns, IdColumns ids) {}

    @Override
    public Optional<Query> query() {
        return Optional.of(this);
    }

    @Override
    public WorkdayException withOwnRemedy(WorkdayException error) {
        return withQueryRemedy(error);
    }

    @Override
    public String dataSource() {
        return query.dataSource();
    }

    @Override
    public Optional<String> columnOf(String field) {
        return query.aggregates() ? Optional.empty() : query.columnOf(field);
    }

    @Override
    public void requireSelected(RowType columns) {
        requireSelected("", FieldTree.of(columns), query.items);
    }

    private static void requireSelected(String prefix, FieldTree columns, List<Selected> items) {
        for (Map.Entry<String, FieldTree> column : columns.children().entrySet()) {
            String name = column.getKey();
            Selected item = items.stream().filter(one -> one.fills(name)).findFirst().orElse(null);
            if (item == null) {
                List<String> names =
                        items.stream().map(one -> one.name).collect(Collectors.toList());
                throw Errors.settings(
                                "'wql.query' does not select the column %s, which would read as NULL.%s Select it, or remove the column.",
                                prefix + name, Errors.didYouMean(name, names))
                        .inColumn(prefix + name);
            }
            requireSelected(prefix + name + ".", column.getValue(), item.members);
        }
    }

    @Override
    public boolean takesCursor(String column) {
        return query.fieldOf(column).isPresent() && !query.hasLimit() && keepsGroupsWhole(column);
    }

    @Override
    public Bounds boundsOf(String column) {
        requireWindows(column);
        if (query.fieldOf(column).isEmpty()) {
            throw Errors.settings(
                            "The cursor %s is no plain field of 'wql.query', so its WHERE cannot bound it. Choose a date that it selects, or read it without a cursor.",
                            column)
                    .inColumn(column);
        }
        return new Bounds(
                query.names().stream().filter(column::equalsIgnoreCase).findFirst().orElseThrow());
    }

    @Override
    public void requireWindows(@Nullable String column) {
        refuseLimit("the cursor");
        if (!keepsGroupsWhole(column)) {
            throw Errors.settings(
                    "'wql.query' does not GROUP BY the cursor, so each window would have totals of its own. Group by it, or read the query without a cursor.");
        }
    }

    private boolean keepsGroupsWhole(@Nullable String cursor) {
        String field = Optional.ofNullable(cursor).flatMap(query::fieldOf).orElse("");
        return !query.aggregates() || query.groups().stream().anyMatch(field::equalsIgnoreCase);
    }

    @Override
    public void requireDivisible() {
        refuseLimit("'split.prompt'");
        if (query.aggregates()) {
            throw Errors.settings(
                    "'wql.query' adds rows up, so each value of 'split.prompt' would have totals of its own. Make that parameter a partition.");
        }
    }

    private void refuseLimit(String divider) {
        if (query.hasLimit()) {
            throw Errors.settings(
                    "'wql.query' has a LIMIT, which would hold for each request and not for the table. Remove it, or %s.",
                    divider);
        }
    }
}
