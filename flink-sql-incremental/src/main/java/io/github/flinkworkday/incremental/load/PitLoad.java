package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Values;

import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.literal;
import static java.util.Objects.requireNonNull;

/**
 * A pit or business-pit load. One job finds the keys that changed, a second fetches all versions of
 * those keys, and the warehouse builds their rows anew from them.
 */
final class PitLoad {
    static final String PIT_TIME = "pit_time";

    private static final LocalDate BEFORE_ALL_VERSIONS = LocalDate.of(1900, 1, 1);

    private final Run run;
    private final RowType columns;
    private final LogicalType keyType;
    private final LogicalType timeType;

    PitLoad(Run run) {
        this.run = run;
        this.columns = columns(run.load, run.types);
        this.keyType = columns.getTypeAt(0);
        this.timeType = columns.getTypeAt(1);
    }

    /** The key, the time, and the time of each satellite's version. */
    static RowType columns(LoadDefinition load, SourceTypes types) {
        String key = load.key.get(0);
        List<Feed> satellites = load.feeds.subList(1, load.feeds.size());
        LogicalType keyType =
                SourceTypes.common(
                        load.table,
                        "keys",
                        load.feeds.stream()
                                .map(feed -> types.column(feed, key).getType())
                                .collect(Collectors.toList()));
        LogicalType timeType =
                SourceTypes.common(
                        load.table,
                        "satellites' times",
                        satellites.stream()
                                .map(
                                        feed ->
                                                types.typeOf(
                                                        feed,
                                                        LoadOptions.PIT_TIME,
                                                        requireNonNull(load.pitTime)))
                                .collect(Collectors.toList()));
        if (!timeType.is(LogicalTypeRoot.DATE) && !timeType.is(LogicalTypeFamily.TIMESTAMP)) {
            throw invalid(
                    "'pit.time' of %s has type %s. It must be a date or a timestamp.",
                    load.table, timeType);
        }
        Map<String, LogicalType> columns = new LinkedHashMap<>();
        columns.put(key, keyType);
        columns.put(PIT_TIME, timeType);
        satellites.forEach(feed -> columns.put(feed.dataflow.name() + "_time", timeType));
        if (columns.size() < satellites.size() + 2) {
            throw invalid(
                    "Two columns of %s would have the same name. Rename the key or a satellite, through a view.",
                    load.table);
        }
        return RowType.of(
                columns.values().toArray(new LogicalType[0]),
                columns.keySet().toArray(new String[0]));
    }

    /** What a satellite's column holds where it had no version yet. */
    static Object noVersion(LogicalType timeType) {
        return Values.parse(timeType, BEFORE_ALL_VERSIONS.toString(), ZoneOffset.UTC);
    }

    CommitResult load() {
        RowType stored = run.session.tables().require(run.load.table).dataType();
        for (RowType.RowField column : columns.getFields()) {
            int index = stored.getFieldIndex(column.getName());
            if (index < 0 || !Widening.holds(stored.getTypeAt(index), column.getType())) {
                throw invalid(
                        "%s needs a column '%s' of type %s for what its sources now give. Drop the table, and create it again.",
                        run.load.table, column.getName(), column.getType());
            }
        }
        run.target.rehearse(columns, run.merge().build(), run.bookmark());
        boolean waiting = run.fixHighs();
        try (ScratchTable rows = run.target.createScratch(columns)) {
            if (waiting) {
                rebuildChangedKeys(rows);
            }
            return run.target.commit(rows, merge(rows), run.bookmark());
        }
    }

    private Merge merge(ScratchTable rows) {
        return run.merge()
                .deleteMissing(Scope.sharing(run.load.key.subList(0, 1), rows.name()))
                .build();
    }

    private void rebuildChangedKeys(ScratchTable rows) {
        try (ScratchTable keys =
                        run.target.createScratch(
                                RowType.of(new LogicalType[] {keyType}, new String[] {"k"}));
                ScratchTable versions =
                        run.target.createScratch(
                                RowType.of(
                                        new LogicalType[] {
                                            new IntType(), keyType, timeType, timeType
                                        },
                                        new String[] {"feed", "k", "t", "ended"}))) {
            // A hub without a mark brings all of its keys.
            boolean allKeys = run.increments.get(0).low == null;
            String changed = "SELECT k FROM " + run.session.sql(keys.name());
            if (!allKeys) {
                run.fill(
                        keys,
                        run.increments.stream()
                                .map(
                                        increment ->
                                                "SELECT "
                                                        + FlinkSql.cast(key(increment), keyType)
                                                        + " FROM "
                                                        + run.sources.withCursor(increment.feed)
                                                        + " WHERE "
                                                        + increment.upTo(run.high(increment)))
                                .collect(Collectors.toList()));
                run.session.dialect().analyze(run.session, keys.name(), List.of("k"));
                run.jobs.define(
                        ChangedKeys.NAME, new ChangedKeys(run.session.warehouse(), changed));
            }
            run.fill(
                    versions,
                    run.increments.stream()
                            .map(increment -> versionsOf(increment, allKeys))
                            .collect(Collectors.toList()));
            run.session.dialect().analyze(run.session, versions.name(), List.of("feed", "k"));
            String table = run.session.sql(versions.name());
            build(
                    rows,
                    table
                            + " WHERE feed > 0 AND k IN (SELECT k FROM "
                            + table
                            + " WHERE feed = 0)"
                            + (allKeys ? "" : " AND k IN (" + changed + ")"));
        }
    }

    private String versionsOf(Increment increment, boolean allKeys) {
        int feed = run.increments.indexOf(increment);
        String time =
                feed == 0
                        ? "NULL"
                        : run.sources.expression(increment.feed, requireNonNull(run.load.pitTime));
        String end =
                endOf(increment.feed)
                        .map(text -> run.sources.expression(increment.feed, text))
                        .orElse("NULL");
        String key = FlinkSql.cast(key(increment), keyType);
        String number =
                run.numberOf(
                        increment,
                        new RowType(columns.getFields().subList(0, 1)),
                        run.load.key.subList(0, 1),
                        List.of(key));
        return "SELECT "
                + String.join(
                        ", ",
                        number,
                        key,
                        FlinkSql.cast(time, timeType),
                        FlinkSql.cast(end, timeType))
                + " FROM "
                + run.sources.withCursor(increment.feed)
                + " WHERE "
                + new Increment(run.load, increment.feed, null).waiting()
                + (allKeys ? "" : " AND " + ChangedKeys.NAME + "(" + key(increment) + ")");
    }

    private void build(ScratchTable rows, String versions) {
        for (int feed :
                run.session.query(
                        "SELECT feed FROM " + versions + " AND t IS NULL LIMIT 1",
                        row -> row.getInt(1))) {
            throw invalid(
                    "'%s' is NULL in a row of %s, so %s was not loaded. Give every version a time.",
                    run.load.pitTime, run.load.feeds.get(feed).source, run.load.table);
        }
        StringJoiner current = new StringJoiner(", ");
        for (int feed = 1; feed < run.increments.size(); feed++) {
            // A satellite has no current version while as many have ended as have begun.
            String form =
                    endOf(run.load.feeds.get(feed)).isEmpty()
                            ? "COALESCE(%1$s, %3$s)"
                            : "CASE WHEN %2$s > 0 THEN %1$s ELSE %3$s END";
            current.add(
                    String.format(
                            form,
                            "max(max(t) FILTER (WHERE step > 0 AND feed = "
                                    + feed
                                    + ")) OVER so_far",
                            "sum(sum(step) FILTER (WHERE feed = " + feed + ")) OVER so_far",
                            literal(noVersion(timeType))));
        }
        String changes =
                String.format(
                        "SELECT feed, k, t, 1 AS step FROM %1$s UNION ALL SELECT feed, k, ended, -1 FROM %1$s AND ended IS NOT NULL",
                        versions);
        run.session.execute(
                String.format(
                        "INSERT INTO %s SELECT k, t, %s FROM (%s) AS changes GROUP BY k, t WINDOW so_far AS (PARTITION BY k ORDER BY t)",
                        run.session.sql(rows.name()), current, changes));
    }

    /** When a version ends, if the feed is a history whose versions are dated by their start. */
    private Optional<String> endOf(Feed feed) {
        return feed.followsEnds
                ? run.sources.atEnd(feed, requireNonNull(run.load.pitTime))
                : Optional.empty();
    }

    private String key(Increment increment) {
        return FlinkSql.name(run.types.column(increment.feed, run.load.key.get(0)).getName());
    }
}
