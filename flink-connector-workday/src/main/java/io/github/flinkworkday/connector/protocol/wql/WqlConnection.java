package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.decoder.JsonValue;
import io.github.flinkworkday.connector.row.decoder.WqlPage;
import io.github.flinkworkday.connector.row.decoder.WqlRows;
import io.github.flinkworkday.connector.row.packing.Entries;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Reads a window as one result of a query.
 *
 * <ol>
 *   <li>The query is sent as it is. Most results have one page, which can't be mixed with another.
 *   <li>A longer one is asked for anew, in a form that gives the same rows if Workday runs it
 *       again: with each row's id, in that order, and as entered by the time of the first answer.
 *   <li>Its {@link Pages} must follow one another, and no row may come twice.
 * </ol>
 */
final class WqlConnection implements Connection {
    private static final int MOST_PAGE_ROWS = 10_000;

    /** Pages overlap by a row. */
    private static final int LEAST_PAGE_ROWS = 2;

    private final WqlQuery query;
    private final FieldTree selected;
    private final WqlClient client;
    private final Discovery discovery;
    private final WindowQueries windows;

    private volatile int pageRows = MOST_PAGE_ROWS;

    /**
     * After a result of several pages, the next first answer is likely to be of no use but for its
     * total.
     */
    private volatile boolean expectsPages;

    WqlConnection(WqlQuery query, WqlClient client) {
        this.query = query;
        this.selected = QuerySchema.treeOf(query);
        this.client = client;
        this.discovery = new Discovery(client);
        this.windows = new WindowQueries(query, discovery);
    }

    @Override
    public Optional<SourceSchema> describeFields(Traffic traffic) throws RequestFailure {
        return Optional.of(new QuerySchema(query, discovery, traffic));
    }

    @Override
    public Optional<SourceSchema> describePrompts(Traffic traffic) throws RequestFailure {
        return describeFields(traffic);
    }

    @Override
    public void read(Map<String, String> prompts, Receiver receiver, Traffic traffic)
            throws RequestFailure {
        WqlQuery window = windows.of(prompts, traffic);
        for (boolean accepted = false; !accepted; ) {
            int limit = pageRows;
            try {
                readResult(window, limit, receiver, traffic);
                accepted = receiver.accepts();
            } catch (Pages.TooWide e) {
                if (limit == LEAST_PAGE_ROWS) {
                    throw Errors.data(
                            "Two rows have over %d MiB together. Take the largest field out of 'wql.query'.",
                            Pages.MOST_BYTES >> 20);
                }
                pageRows = Math.max(LEAST_PAGE_ROWS, limit / 2);
            } catch (WorkdayException e) {
                throw windows.explain(e, window, traffic);
            }
        }
    }

    /** A query names its fields, so one row is enough to show that it runs. */
    @Override
    public void survey(Map<String, String> prompts, Entries entries, Traffic traffic)
            throws RequestFailure {
        WqlQuery trial = windows.of(prompts, traffic).firstRow();
        try {
            new Pages(client, trial, traffic)
                    .first(1)
                    .decode(0, new WqlRows(entries, selected, Set.of()));
        } catch (WorkdayException e) {
            throw windows.explain(e, trial, traffic);
        }
    }

    @Override
    public Optional<String> least(String column, Map<String, String> prompts, Traffic traffic)
            throws RequestFailure {
        String field = query.fieldOf(column).orElseThrow();
        WqlQuery earliest =
                windows.of(prompts, traffic)
                        .and(field + " is not empty")
                        .orderedBy(List.of(field))
                        .firstRow();
        try {
            List<JsonValue> rows =
                    client.run(earliest, 0, 1, traffic, WqlClient::objectIn).list("data");
            return rows.stream().map(row -> row.text(column)).findFirst();
        } catch (WorkdayException e) {
            throw windows.explain(e, earliest, traffic);
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private void readResult(WqlQuery window, int limit, Receiver receiver, Traffic traffic)
            throws RequestFailure {
        Pages asItIs = new Pages(client, window, traffic);
        if (readIfOnePage(window, asItIs, expectsPages ? 1 : limit, receiver)) {
            expectsPages = false;
            return;
        }
        WqlQuery repeatable = repeatable(window, asItIs.answeredAt(), traffic);
        long[] rows = readPages(repeatable, limit, receiver, traffic);
        if (hasRepeats(rows)) {
            // Rows without an id may be alike. Then a second read must find just the same.
            boolean identified =
                    !repeatable.aggregates() && repeatable.columnOf(WqlQuery.ID).isPresent();
            if (identified
                    || !Arrays.equals(rows, readPages(repeatable, limit, receiver, traffic))) {
                throw Pages.inconsistent("a row came twice");
            }
        }
    }

    private boolean readIfOnePage(WqlQuery window, Pages pages, int limit, Receiver receiver)
            throws RequestFailure {
        try (QueryLock unused = QueryLock.on(client.url, window)) {
            WqlPage page = pages.first(limit);
            if (pages.areSeveral()) {
                return false;
            }
            Entries entries = receiver.begin();
            page.decode(0, new WqlRows(entries, selected, Set.of()));
            entries.endReport();
            return true;
        }
    }

    /** Returns the hashes of the rows, sorted. */
    private long[] readPages(WqlQuery repeatable, int limit, Receiver receiver, Traffic traffic)
            throws RequestFailure {
        Set<String> unasked = new HashSet<>(repeatable.names());
        query.names().forEach(unasked::remove);
        try (QueryLock unused = QueryLock.on(client.url, repeatable)) {
            Pages pages = new Pages(client, repeatable, traffic);

            Entries entries = receiver.begin();
            long[] hashes = pages.readAll(limit, new WqlRows(entries, selected, unasked));
            expectsPages = pages.areSeveral();
            entries.endReport();
            Arrays.sort(hashes);
            return hashes;
        }
    }

    private WqlQuery repeatable(WqlQuery window, Optional<Instant> answeredAt, Traffic traffic)
            throws RequestFailure {
        Optional<DataSource> source = discovery.source(query.dataSource(), traffic);
        WqlQuery ordered = window;
        if (window.aggregates()) {
            ordered = window.orderedBy(window.groups());
        } else if (window.columnOf(WqlQuery.ID).isPresent()) {
            ordered = window.orderedBy(List.of(WqlQuery.ID));
        } else if (source.isPresent() && canAddId(source.get(), traffic)) {
            List<Selected> items = new ArrayList<>(window.items);
            items.add(Selected.field(WqlQuery.ID));
            ordered = window.withItems(items).orderedBy(List.of(WqlQuery.ID));
        }
        Set<String> parameters = window.allParameters().keySet();
        boolean canPin =
                source.isPresent()
                        && source.get().takesEntryMoment
                        && !parameters.contains(WindowQueries.ENTRY_MOMENT)
                        && !parameters.contains(WindowQueries.ENTRY_DATE);
        // The header has whole seconds, and what was entered within the last must count.
        Optional<String> moment = answeredAt.flatMap(sent -> WqlText.moment(sent.plusSeconds(1)));
        return canPin && moment.isPresent()
                ? ordered.withParameter(WindowQueries.ENTRY_MOMENT, moment.get())
                : ordered;
    }

    private boolean canAddId(DataSource source, Traffic traffic) throws RequestFailure {
        return query.items.stream().noneMatch(item -> item.fills(WqlQuery.ID))
                && !discovery.fields(source, Set.of(WqlQuery.ID), traffic).isEmpty();
    }

    private static boolean hasRepeats(long[] sorted) {
        return IntStream.range(1, sorted.length).anyMatch(at -> sorted[at] == sorted[at - 1]);
    }
}
