package io.github.flinkworkday.incremental.pit;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.PitColumns;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.PitDefinition;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.run.ChangedGroups;
import io.github.flinkworkday.incremental.run.Evaluation;
import io.github.flinkworkday.incremental.run.FeedQuery;
import io.github.flinkworkday.incremental.run.Run;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Sql;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/**
 * A pit or business-pit load. It finds the keys that changed and stages all their versions, from
 * which one statement builds their rows anew.
 */
@Internal
public final class PitLoad {
    /** A version's own time, and when it begins and ends in the type of {@code pit_time}. */
    private static final String VERSION = "_incremental_version";

    private static final String BEGINS = "_incremental_begins";
    private static final String ENDS = "_incremental_ends";

    /**
     * Each version's beginning counts 1 and its end -1; a snapshot counts 0, under the hub's
     * number. Takes the key, the versions as {@code t}, the snapshots' events, the satellites'
     * columns, and the condition for a time to get a row.
     */
    private static final String ROWS =
            "WITH events AS (SELECT %1$s, _incremental_begins AS pit_time, _incremental_feed, _incremental_version, 1 AS _incremental_step FROM %2$s"
                    + " UNION ALL SELECT %1$s, _incremental_ends, _incremental_feed, NULL, -1 FROM %2$s AND _incremental_ends IS NOT NULL%3$s)"
                    + " SELECT %1$s, pit_time, %4$s, %5$s AS _incremental_wanted FROM events GROUP BY %1$s, pit_time"
                    + " WINDOW so_far AS (PARTITION BY %1$s ORDER BY pit_time)";

    private static final String LATEST =
            "max(max(_incremental_version) FILTER (WHERE _incremental_feed = %s)) OVER so_far";
    private static final String OPEN_VERSIONS =
            "sum(sum(_incremental_step) FILTER (WHERE _incremental_feed = %s)) OVER so_far";

    private final Run run;
    private final PitDefinition pit;
    private final PitColumns columns;
    private final String key;

    public PitLoad(Run run, PitDefinition pit) {
        this.run = run;
        this.pit = pit;
        this.columns = new PitColumns(run.load, pit, run.types);
        this.key = quoteAll(pit.key);
    }

    /** Rebuilds the keys that have a row past a mark. */
    public Evaluation byCursor() {
        boolean hasNoMark = run.increments.get(0).low == null;
        return evaluate(
                lostSnapshot -> ChangedGroups.find(run, columns.key, hasNoMark || lostSnapshot));
    }

    public Evaluation whole() {
        run.findMarks();
        return evaluate(lostSnapshot -> Optional.empty());
    }

    /** Rebuilds the keys of a list, if there is one, and looks after the snapshots. */
    public Evaluation ofKeys(List<ChangedGroups> lists) {
        run.findMarks();
        ChangedGroups keys = lists.isEmpty() ? ChangedGroups.none(run, columns.key) : lists.get(0);
        return evaluate(lostSnapshot -> lostSnapshot ? Optional.empty() : Optional.of(keys));
    }

    /**
     * {@code changedKeys} is told whether a snapshot is gone, and gives none to rebuild all keys.
     */
    private Evaluation evaluate(Function<Boolean, Optional<ChangedGroups>> changedKeys) {
        columns.checkStored(run.load, run.session.tables().require(run.load.table).dataType());
        Merge.Builder merge = run.merge();
        run.rehearse(columns.all, merge);
        StagedRows rows = run.staging.stage(columns.all, List.of());
        PitSnapshots snapshots =
                pit.snapshots == null
                        ? null
                        : new PitSnapshots(run, pit.snapshots, columns.timeType);
        ChangedGroups changed =
                changedKeys.apply(snapshots != null && snapshots.anyIsGone()).orElse(null);
        Optional<String> added =
                snapshots == null || changed == null ? Optional.empty() : snapshots.added();
        if (changed != null && changed.list.isEmpty() && added.isEmpty()) {
            return new Evaluation(rows, merge);
        }

        // A new snapshot needs the versions of every key.
        ScratchTable versions = readVersions(added.isPresent() ? null : changed);
        String isChanged = changed == null ? "TRUE" : changed.list.includes(versions::column);
        String snapshotEvents =
                snapshots == null
                        ? ""
                        : snapshotEvents(versions, snapshots.all(), isChanged)
                                + added.map(times -> snapshotEvents(versions, times, "TRUE"))
                                        .orElse("");
        build(
                rows.scratch(),
                ofHubKeys(versions, added.isPresent() ? "TRUE" : isChanged),
                snapshotEvents);
        return new Evaluation(
                rows, merge.deleteMissing(changed == null ? Scope.ALL : changed.scope()));
    }

    /**
     * The hub's keys and the satellites' versions: of the changed keys at least, or with null of
     * all.
     */
    private ScratchTable readVersions(@Nullable ChangedGroups changed) {
        List<RowType.RowField> fields = new ArrayList<>(columns.key.getFields());
        fields.add(new RowType.RowField(Feed.POSITION, new IntType()));
        fields.add(new RowType.RowField(VERSION, columns.versionType));
        fields.add(new RowType.RowField(BEGINS, columns.timeType));
        fields.add(new RowType.RowField(ENDS, columns.timeType));
        RowType type = new RowType(fields);
        ScratchTable versions = run.staging.createScratch(type);
        run.jobs.startAt(null);
        List<FeedQuery> queries = new ArrayList<>();
        for (Feed feed : pit.feeds.subList(0, 1 + pit.satellites.size())) {
            String from =
                    String.format(
                            "%s WHERE %s AND %s",
                            run.sources.withCursor(feed),
                            new Increment(run.load, feed, Marks.NONE).waiting(),
                            changed == null ? "TRUE" : changed.filter(feed.source));
            queries.add(new FeedQuery(feed, column -> valueOf(feed, column), from));
        }
        run.staging.fill(versions, queries);
        run.session
                .dialect()
                .analyze(
                        run.session,
                        versions.name(),
                        type.getFieldNames().subList(0, pit.key.size() + 1));
        return versions;
    }

    private String valueOf(Feed feed, String column) {
        if (pit.key.contains(column)) {
            return run.types.nameOf(feed.source, column);
        }
        Optional<String> time =
                column.equals(ENDS)
                        ? run.sources.atEnd(feed, pit.time)
                        : Optional.of(pit.time).filter(text -> pit.satellites.contains(feed));
        return time.map(text -> run.sources.expression(feed.source, text)).orElse("NULL");
    }

    /** The satellites' versions, as {@code t}, that meet a condition and whose key the hub has. */
    private String ofHubKeys(ScratchTable versions, String condition) {
        return String.format(
                "%1$s t WHERE _incremental_feed > 0 AND (%2$s) IN (SELECT %2$s FROM %1$s WHERE _incremental_feed = 0) AND %3$s",
                run.session.sql(versions.name()), key, condition);
    }

    private String snapshotEvents(ScratchTable versions, String times, String condition) {
        return String.format(
                " UNION ALL SELECT %1$s, times.pit_time, 0, NULL, 0 FROM %2$s t, (%3$s) AS times WHERE _incremental_feed = 0 AND %4$s AND %5$s",
                key,
                run.session.sql(versions.name()),
                times,
                pit.key.stream()
                        .map(name -> Sql.quote(name) + " IS NOT NULL")
                        .collect(joining(" AND ")),
                condition);
    }

    private void build(ScratchTable rows, String versions, String snapshotEvents) {
        for (int feed :
                run.session.query(
                        String.format(
                                "SELECT %s FROM %s AND %s IS NULL LIMIT 1",
                                Feed.POSITION, versions, VERSION),
                        row -> row.getInt(1))) {
            throw invalid(
                    "'%s' is NULL in a row of %s, so %s was not loaded. Give every version a time.",
                    pit.time, run.load.feeds.get(feed).source, run.load.table);
        }
        String pointers =
                pit.satellites.stream()
                        .map(
                                satellite ->
                                        currentVersion(satellite)
                                                + " AS "
                                                + Sql.quote(PitColumns.pointerTo(satellite)))
                        .collect(joining(", "));
        String query =
                String.format(
                        ROWS,
                        key,
                        versions,
                        snapshotEvents,
                        pointers,
                        pit.snapshots == null ? "TRUE" : "min(_incremental_feed) = 0");
        run.session.execute(
                String.format(
                        "INSERT INTO %s SELECT %s FROM (%s) AS all_times WHERE _incremental_wanted",
                        run.session.sql(rows.name()),
                        quoteAll(columns.all.getFieldNames()),
                        query));
    }

    /** A satellite has no current version while as many have ended as have begun. */
    private String currentVersion(Feed satellite) {
        int number = run.load.feeds.indexOf(satellite);
        String template =
                run.sources.atEnd(satellite, pit.time).isEmpty()
                        ? "COALESCE(%1$s, %3$s)"
                        : "CASE WHEN %2$s > 0 THEN %1$s ELSE %3$s END";
        return String.format(
                template,
                String.format(LATEST, number),
                String.format(OPEN_VERSIONS, number),
                literal(PitColumns.noVersion(columns.versionType)));
    }
}
