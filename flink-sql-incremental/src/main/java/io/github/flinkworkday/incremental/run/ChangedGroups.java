package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Grouping;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.SourceTypes;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.ChangedValues;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.scratch.GroupList;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** The groups that have a change since the last load. For a PIT table, a group is a hub key. */
@Internal
public final class ChangedGroups {

    private final Run run;
    final List<String> columns;
    private final TableName table;
    public final GroupList list;

    ChangedGroups(Run run, List<String> columns, TableName table) {
        this.run = run;
        this.columns = columns;
        this.table = table;
        this.list = new GroupList(run.session, table, columns);
    }

    /**
     * The group's columns as the table spells them, in types that hold the values of its changes
     * too.
     */
    public static RowType columns(LoadDefinition load, SourceTypes types, RowType tableColumns) {
        List<RowType.RowField> fields = new ArrayList<>();
        for (String typed : load.group) {
            List<String> known = tableColumns.getFieldNames();
            String name = FlinkSql.findColumn(typed, known).orElse(null);
            if (name == null) {
                throw invalid(
                        "'load.group' names '%s', and %s has only the columns: %s.",
                        typed, load.table, String.join(", ", known));
            }
            List<LogicalType> given =
                    new ArrayList<>(
                            List.of(tableColumns.getTypeAt(tableColumns.getFieldIndex(name))));
            load.feeds.forEach(feed -> given.add(types.column(feed.changes, name).getType()));
            LogicalType type =
                    SourceTypes.common(
                            load.table,
                            String.format(
                                    "group's columns '%s' in the changes and in the rows", name),
                            given);
            if (load.pit == null && !Grouping.takes(type)) {
                throw invalid(
                        "'load.group' of %s names '%s', of type %s. A group is made of exact numbers, text, bytes, booleans, dates and timestamps.",
                        load.table, name, type);
            }
            fields.add(new RowType.RowField(name, type));
        }
        return new RowType(fields);
    }

    /**
     * Fixes the run's high bounds, and lists the groups that changed up to them.
     *
     * @return empty if the table must be rebuilt whole: it starts over, or changes have been lost
     */
    public static Optional<ChangedGroups> find(Run run, RowType columns, boolean startsOver) {
        TrackedSources tracked = new TrackedSources(run);
        if (startsOver || hasGaps(run, tracked)) {
            run.highBounds.fix();
            return Optional.empty();
        }
        List<RowType.RowField> fields = new ArrayList<>(columns.getFields());
        fields.add(new RowType.RowField(Increment.CURSOR, run.types.cursorType()));
        fields.add(new RowType.RowField(Feed.POSITION, new IntType()));
        RowType type = new RowType(fields);
        ScratchTable changes = run.staging.createScratch(type);
        if (run.highBounds.mayHaveRows()) {
            run.staging.fill(
                    changes,
                    run.increments.stream()
                            .map(increment -> changesOf(run, increment))
                            .collect(Collectors.toList()));
            run.highBounds.takeFrom(changes);
            run.session.dialect().analyze(run.session, changes.name(), columns.getFieldNames());
        }
        // Old rows may have expired while the job ran.
        return hasGaps(run, tracked)
                ? Optional.empty()
                : Optional.of(new ChangedGroups(run, columns.getFieldNames(), changes.name()));
    }

    public static ChangedGroups none(Run run, RowType columns) {
        return new ChangedGroups(
                run, columns.getFieldNames(), run.staging.createScratch(columns).name());
    }

    private static boolean hasGaps(Run run, TrackedSources tracked) {
        List<TableName> gaps = tracked.withGaps();
        if (!gaps.isEmpty()) {
            run.way = Way.whole("the tracked changes of " + gaps.get(0) + " do not reach back");
            run.warnings.add(
                    "The tracked changes of "
                            + gaps.get(0)
                            + " had expired. To spare such rebuilds, load more often or keep them longer.");
        }
        return !gaps.isEmpty();
    }

    private static FeedQuery changesOf(Run run, Increment increment) {
        return new FeedQuery(
                increment.feed,
                name ->
                        name.equals(Increment.CURSOR)
                                ? FlinkSql.name(name)
                                : run.types.nameOf(increment.feed.changes, name),
                run.sources.withCursor(increment.feed) + " WHERE " + increment.waiting());
    }

    /** The stored rows of these groups. */
    public Scope scope() {
        return Scope.sharing(columns, table);
    }

    /**
     * A condition in Flink SQL that all rows of these groups meet. So may other rows, which {@link
     * #removeOthers} removes.
     */
    public String filter(TableName relation) {
        return columns.stream()
                .map(
                        column -> {
                            String function = run.staging.newFunctionName();
                            run.jobs.define(
                                    function,
                                    new ChangedValues(
                                            run.session.warehouse(),
                                            String.format(
                                                    "SELECT %s AS v FROM %s",
                                                    quote(column), run.session.sql(table))));
                            return String.format(
                                    list.hasNullIn(column)
                                            ? "(%1$s(%2$s) OR %2$s IS NULL)"
                                            : "%s(%s)",
                                    function,
                                    run.types.nameOf(relation, column));
                        })
                .collect(joining(" AND "));
    }

    void removeOthers(ScratchTable rows) {
        run.session.dialect().analyze(run.session, rows.name(), columns);
        run.session.execute(
                String.format(
                        "DELETE FROM %s t WHERE %s",
                        run.session.sql(rows.name()), list.excludes(rows::column)));
    }
}
