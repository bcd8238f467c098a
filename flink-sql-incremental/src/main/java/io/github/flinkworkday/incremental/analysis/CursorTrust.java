package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.plan.QueryPlan;
import io.github.flinkworkday.incremental.plan.Term;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Whether a table that is to equal its source may go by its cursor. It may if each of its rows is
 * one row of a warehouse table, since the warehouse can then tell on each run whether anything else
 * has happened under the mark.
 */
@Internal
public final class CursorTrust {
    private final LoadDefinition load;
    private final Sources sources;
    private final SourcePlans plans;

    /** The warehouse's table behind a feed whose cursor is trusted. */
    @Internal
    public static final class Origin {
        public final TableName table;
        public final Column cursor;

        /**
         * The table's columns that give the load's key, in its order. Empty if it has none, or
         * computes it.
         */
        public final List<Column> key;

        /** The columns that tell one row from another: the key, or else all that are read. */
        public final List<Column> identity;

        private Origin(TableName table, Column cursor, List<Column> key, List<Column> read) {
            this.table = table;
            this.cursor = cursor;
            this.key = key;
            this.identity = key.isEmpty() ? read : key;
        }
    }

    CursorTrust(LoadDefinition load, Sources sources, SourcePlans plans) {
        this.load = load;
        this.sources = sources;
        this.plans = plans;
    }

    /**
     * Why the rows past the mark are not all that changed. Empty too if a person has asked for just
     * those.
     */
    public Optional<String> objection() {
        if (!isInQuestion()) {
            return Optional.empty();
        }
        return plans.whyAlwaysWhole().or(this::objectionToAnyFeed);
    }

    /** Empty if the cursor is not trusted, or needs no check. */
    public Optional<Origin> originOf(Feed feed) {
        if (!isInQuestion() || objection().isPresent()) {
            return Optional.empty();
        }
        QueryPlan plan = plans.planOf(feed.source).orElseThrow();
        StoredTable table = tableUnder(plan).orElseThrow();
        if (table.isView()) {
            return Optional.empty();
        }
        List<Column> key = new ArrayList<>();
        load.identity().forEach(name -> columnBehind(name, plan).ifPresent(key::add));
        List<Column> read = new ArrayList<>(table.columns());
        read.removeIf(
                column ->
                        !plan.columnsReadFrom(plan.traces().get(0).table).contains(column.name()));
        return Optional.of(
                new Origin(
                        table.name(),
                        cursorBehind(feed, plan).orElseThrow(),
                        key.size() == load.identity().size() ? key : List.of(),
                        read));
    }

    private boolean isInQuestion() {
        return !load.isSnapshot() && !load.keepsRows() && !load.namesItsChanges();
    }

    private Optional<String> objectionToAnyFeed() {
        return load.feeds.stream().map(this::objectionTo).flatMap(Optional::stream).findFirst();
    }

    private Optional<String> objectionTo(Feed feed) {
        QueryPlan plan = plans.planOf(feed.source).orElseThrow();
        if (plan.reshapedBy().isPresent()) {
            return Optional.of(feed.source + " has " + plan.reshapedBy().get());
        }
        StoredTable table = tableUnder(plan).orElse(null);
        if (table == null) {
            return Optional.of("it does not show the rows that leave " + feed.source);
        } else if (table.isBookkeeping(Bookkeeping.LOADED_AT)) {
            return Optional.of("rows can leave " + table.name());
        } else if (table.isView()) {
            return sources.showsChanges(table.name())
                    ? Optional.empty()
                    : Optional.of(table.name() + " is a view of the warehouse's own");
        } else if (load.pit != null && !load.has(LoadOptions.CURSOR)) {
            return Optional.of("a version can be dated before the mark");
        }
        return cursorBehind(feed, plan).isPresent()
                ? Optional.empty()
                : Optional.of("it is not a column of " + table.name());
    }

    private Optional<StoredTable> tableUnder(QueryPlan plan) {
        return sources.named(plan.traces().get(0).table).flatMap(sources::stored);
    }

    private Optional<Column> cursorBehind(Feed feed, QueryPlan plan) {
        return columnBehind(Identifiers.unquote(sources.cursorOf(feed)), plan);
    }

    private Optional<Column> columnBehind(String name, QueryPlan plan) {
        return FlinkSql.findColumn(name, plan.columns)
                .map(plan.columns::indexOf)
                .map(plan.traces().get(0).terms::get)
                .flatMap(Term::asColumn)
                .flatMap(tableUnder(plan).orElseThrow()::column)
                .filter(column -> !column.isOpaque());
    }
}
