package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** The queries that read the rows of a stage or fact, and the merge that those rows take. */
final class RowQueries {
    /** Those of the table that its rows fill. */
    final RowType columns;

    final RowType scratchType;
    private final Run run;
    private final LoadDefinition load;

    RowQueries(Run run, RowType columns) {
        this.run = run;
        this.load = run.load;
        this.columns = columns;
        this.scratchType = RowColumns.scratchType(load, run.types, columns);
    }

    /** For a table in the warehouse. */
    RowQueries(Run run) {
        this(run, run.session.tables().require(run.load.table).dataType());
    }

    /** Fails as the commit would, before a read that may be long. */
    void rehearse() {
        run.rehearse(scratchType, merge());
    }

    /**
     * Reads the groups of several lists. The column {@code readFor} gets the position of a row's
     * list.
     */
    void readGroups(ScratchTable rows, List<ChangedGroups> lists, String readFor) {
        List<FeedQuery> queries = new ArrayList<>();
        for (int list = 0; list < lists.size(); list++) {
            String position = String.valueOf(list);
            for (Feed feed : oneFeedPerSource()) {
                String from =
                        from(feed)
                                + " WHERE "
                                + hasCursorValue(feed.source)
                                + " AND "
                                + lists.get(list).filter(feed.source);
                queries.add(
                        new FeedQuery(
                                feed,
                                column -> column.equals(readFor) ? position : valueOf(feed, column),
                                from));
            }
        }
        run.jobs.startAt(null);
        run.staging.fill(rows, queries);
    }

    /** The condition for the rows that {@code load.on-null} does not skip under every cursor. */
    String hasCursorValue(TableName source) {
        if (load.onNull != LoadDefinition.OnNull.SKIP) {
            return "TRUE";
        }
        return load.feeds.stream()
                .filter(feed -> feed.source.equals(source))
                .map(feed -> run.sources.expression(source, feed.cursor) + " IS NOT NULL")
                .collect(joining(" OR ", "(", ")"));
    }

    void readWaiting(ScratchTable rows, Function<Increment, String> condition) {
        run.staging.fill(
                rows,
                run.increments.stream()
                        .map(increment -> select(increment.feed, condition.apply(increment)))
                        .collect(Collectors.toList()));
    }

    void readSources(ScratchTable rows, Function<TableName, String> condition) {
        run.jobs.startAt(null);
        run.staging.fill(
                rows,
                oneFeedPerSource().stream()
                        .map(feed -> select(feed, condition.apply(feed.source)))
                        .collect(Collectors.toList()));
    }

    /** Several sets may follow one source, with a cursor each. */
    private Collection<Feed> oneFeedPerSource() {
        Map<TableName, Feed> feeds = new LinkedHashMap<>();
        load.feeds.forEach(feed -> feeds.putIfAbsent(feed.source, feed));
        return feeds.values();
    }

    private FeedQuery select(Feed feed, String condition) {
        return new FeedQuery(
                feed, column -> valueOf(feed, column), from(feed) + " WHERE " + condition);
    }

    private String from(Feed feed) {
        return load.rowsHaveCursor() ? run.sources.withCursor(feed) : run.sources.sql(feed.source);
    }

    private String valueOf(Feed feed, String column) {
        if (column.equals(RowColumns.DELETES)) {
            return run.sources.expression(feed.source, requireNonNull(load.deleteWhen));
        } else if (RowColumns.holdsCursor(load, column)) {
            return load.rowsHaveCursor() ? FlinkSql.name(Increment.CURSOR) : "NULL";
        }
        return run.types.nameOf(feed.source, column);
    }

    Merge.Builder merge() {
        List<String> sequence = new ArrayList<>(load.sequenceBy);
        sequence.add(Increment.CURSOR);
        Merge.Builder merge =
                run.merge()
                        .helperColumn(Increment.CURSOR)
                        .helperColumn(Feed.POSITION)
                        .sequenceBy(sequence);
        if (load.deleteWhen != null) {
            merge.deleteWhen(RowColumns.DELETES);
        }
        return load.storesCursor() && load.write == WriteMode.HISTORY
                ? merge.ignoreChangesOf(IncrementLog.VALUE)
                : merge;
    }
}
