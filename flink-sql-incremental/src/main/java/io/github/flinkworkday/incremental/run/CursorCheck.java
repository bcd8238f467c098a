package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.CursorTrust;
import io.github.flinkworkday.incremental.analysis.Digest;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Fingerprint;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;

/**
 * Finds what a trusted cursor can't show: a row under the mark that has been deleted, or has come
 * late.
 *
 * <p>Each load notes the fingerprint of its source's rows up to the greatest cursor value. The next
 * load takes it again. It must be the same, except for rows that were updated, and so are now past
 * that value with a key that the table has.
 */
@Internal
public final class CursorCheck {
    private final Run run;
    private final List<CheckedFeed> feeds = new ArrayList<>();

    /**
     * {@code before} are the table's properties as the last load left them. To be made before any
     * row is read.
     */
    public CursorCheck(Run run, CursorTrust trust, Map<String, String> before) {
        this.run = run;
        for (Increment increment : run.increments) {
            trust.originOf(increment.feed)
                    .ifPresent(origin -> feeds.add(new CheckedFeed(increment, origin, before)));
        }
        if (!feeds.isEmpty()) {
            run.highBounds.fix();
            feeds.forEach(CheckedFeed::check);
        }
    }

    /** Why the rows past the marks are not all that has changed. */
    public Optional<String> whyWhole() {
        return feeds.stream()
                .filter(feed -> feed.hasMissedChanges)
                .map(feed -> "rows under the mark have left or reached " + feed.origin.table)
                .findFirst();
    }

    /** Whether a feed has a mark, but no load has noted what was under it. */
    public boolean lacksFingerprints() {
        return feeds.stream().anyMatch(feed -> feed.noted == null && feed.increment.low != null);
    }

    /** Notes the fingerprints in the run's properties, once its rows are read. */
    public void remember() {
        feeds.forEach(CheckedFeed::remember);
    }

    private final class CheckedFeed {
        final Increment increment;
        final CursorTrust.Origin origin;
        final @Nullable String noted;
        boolean hasMissedChanges;
        private final String property;
        private final String cursor;
        private @Nullable Object through;
        private Fingerprint rows;

        CheckedFeed(Increment increment, CursorTrust.Origin origin, Map<String, String> before) {
            this.increment = increment;
            this.origin = origin;
            // A fingerprint of other columns or rows says nothing.
            List<Object> of =
                    List.of(
                            origin.table,
                            origin.cursor.name(),
                            origin.cursor.nativeType(),
                            Column.namesOf(origin.identity),
                            run.load.onNull);
            this.property = Fingerprints.PREFIX + increment.feed.dataflow + "." + Digest.of(of);
            this.cursor =
                    run.session
                            .dialect()
                            .ordered(quote(origin.cursor.name()), origin.cursor.type());
            this.noted = before.get(property);
            this.through = RowReader.value(before.get(property + ".through"), origin.cursor.type());
            String withoutValue =
                    run.load.onNull == LoadDefinition.OnNull.LOAD ? cursor + " IS NULL" : "FALSE";
            this.rows =
                    ofRowsWhere(
                            through == null ? withoutValue : withoutValue + " OR NOT " + isPast());
        }

        void check() {
            hasMissedChanges =
                    noted != null && !noted.equals(rows.toString()) && !areUpdatesAllThatLeft();
            takeInWaitingRows();
        }

        void remember() {
            // The high bound rises if rows come while the load reads.
            takeInWaitingRows();
            run.properties.put(property, rows.toString());
            if (through != null) {
                run.properties.put(property + ".through", Values.format(through));
            }
        }

        private boolean areUpdatesAllThatLeft() {
            if (origin.key.isEmpty()) {
                return false;
            }
            StoredTable table = run.session.tables().require(run.load.table);
            String updated =
                    String.format(
                            "%s AND (%s) IN (SELECT %s FROM %s t WHERE %s)",
                            isPast(),
                            quoteAll(Column.namesOf(origin.key)),
                            quoteAll(run.load.identity()),
                            run.session.sql(table.name()),
                            table.live());
            return rows.plus(ofRowsWhere(updated)).toString().equals(noted);
        }

        private void takeInWaitingRows() {
            Object high = run.highBounds.of(increment);
            if (high != null && (through == null || Values.compare(high, through) > 0)) {
                rows = rows.plus(ofRowsWhere(isPast() + " AND " + cursor + " <= " + literal(high)));
                through = high;
            }
        }

        private String isPast() {
            return cursor + (through == null ? " IS NOT NULL" : " > " + literal(through));
        }

        private Fingerprint ofRowsWhere(String condition) {
            return Fingerprint.of(
                    run.session,
                    run.session.sql(origin.table) + " WHERE " + condition,
                    origin.identity);
        }
    }
}
