package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.plan.Calls;
import io.github.flinkworkday.incremental.plan.QueryPlan;
import io.github.flinkworkday.incremental.plan.Trace;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * What the plans of a load's sources show: whether its cursor is enough, and otherwise how the
 * changes of each table under them are followed. It plans only what it is asked about.
 */
@Internal
public final class LoadAnalysis {
    private final LoadDefinition load;
    private final Sources sources;
    private final Jobs jobs;
    private final Supplier<RowType> tableColumns;
    public final SourcePlans plans;
    public final CursorTrust cursor;
    private @Nullable List<BaseTable> baseTables;

    /** {@code tableColumns} gives those of the load's table that its rows fill. */
    public LoadAnalysis(
            LoadDefinition load, Sources sources, Jobs jobs, Supplier<RowType> tableColumns) {
        this.load = load;
        this.sources = sources;
        this.jobs = jobs;
        this.tableColumns = tableColumns;
        this.plans = new SourcePlans(load, sources, jobs, tableColumns);
        this.cursor = new CursorTrust(load, sources, plans);
    }

    /** For a load whose table exists. */
    public static LoadAnalysis ofExisting(
            LoadDefinition load, Session session, Sources sources, Jobs jobs) {
        return new LoadAnalysis(
                load, sources, jobs, () -> RowColumns.ofTable(load.table, session, sources, jobs));
    }

    /** Whether the load goes by the changes of the tables under it, and not by a cursor. */
    public boolean follows() {
        return load.isSnapshot() || cursor.objection().isPresent();
    }

    /** Refuses a definition that could not give the right table. */
    public void check(boolean hasConnector) {
        if (!jobs.timeZone().getRules().isFixedOffset()
                && plans.calls().stream().anyMatch(Calls::roundInstantsToDays)) {
            throw invalid(
                    "A view of %s rounds a TIMESTAMP_LTZ to days or more. Flink does that with each row's own offset, so in %s a period in which the clocks change would come twice. Round CAST(... AS DATE) instead.",
                    load.table, jobs.timeZone());
        } else if (hasConnector && !load.keepsRows()) {
            throw invalid(
                    "%s has a connector, so a load can't remove the rows that its source loses. Set 'load.kind' to 'stage' if it is to keep them.",
                    load.table);
        }
        load.feeds.forEach(this::requireRowsOfMarkToBeKnown);
        cursor.objection().ifPresent(this::refuseConnectors);
    }

    /**
     * More rows can come with the mark's own time. Without a key, only the stored rows of that time
     * tell which are new.
     */
    private void requireRowsOfMarkToBeKnown(Feed feed) {
        boolean appends = load.keepsRows() && !load.mayReadAgain() && load.inclusive == null;
        if (appends
                && !feed.goesByLoadTime()
                && plans.types().cursorType().is(LogicalTypeFamily.DATETIME)
                && RowColumns.cursorIn(tableColumns.get(), load, feed).isEmpty()) {
            throw invalid(
                    "%s appends by a date or time that it does not store, and would miss later rows with the mark's own. Set 'load.kind' to 'stage', which finds them.",
                    load.table);
        }
    }

    private void refuseConnectors(String objection) {
        for (BaseTable table : baseTables()) {
            if (table.stored == null) {
                String toKeep =
                        load.pit != null
                                ? "load " + table.name + " into a stage first"
                                : load.settingThatKeepsRows()
                                        + " to go by the cursor and keep what the source loses";
                throw invalid(
                        "The cursor of %s is not enough, since %s. To equal its source, it would have to read all of %s each time. Remove 'load.cursor' to allow that, or %s.",
                        load.table, objection, table.name, toKeep);
            }
        }
    }

    /** The columns of a key that the plan proves, and that can't be NULL; or none. */
    public List<String> provenKey() {
        if (load.feeds.size() > 1) {
            return List.of();
        }
        TableName source = load.feeds.get(0).source;
        for (List<String> key : plans.planOf(source).map(QueryPlan::keys).orElse(List.of())) {
            if (key.stream().allMatch(name -> canBeKey(source, name))) {
                return key;
            }
        }
        return List.of();
    }

    private boolean canBeKey(TableName source, String name) {
        if (tableColumns.get().getFieldIndex(name) < 0) {
            return false;
        }
        LogicalType type = plans.types().column(source, name).getType();
        return !type.isNullable() && Grouping.takes(type);
    }

    /** The tables under the load's sources, in the order of their plans. */
    public List<BaseTable> baseTables() {
        if (baseTables == null) {
            Groupings groupings =
                    new Groupings(load, plans.types(), tableColumns.get(), hasOneRowPerKey());
            Map<String, BaseTable> found = new LinkedHashMap<>();
            load.feeds.forEach(feed -> addTablesUnder(feed.source, groupings, found));
            baseTables = List.copyOf(found.values());
        }
        return baseTables;
    }

    private void addTablesUnder(
            TableName source, Groupings groupings, Map<String, BaseTable> found) {
        QueryPlan plan = plans.planOf(source).orElse(null);
        if (plan == null) {
            for (TableName table : sources.readThrough(List.of(source))) {
                if (sources.queryOf(table).isEmpty()) {
                    found.computeIfAbsent(sources.sql(table), this::baseTable);
                }
            }
            return;
        }
        for (Trace trace : plan.traces()) {
            BaseTable table = found.computeIfAbsent(trace.table, this::baseTable);
            table.columnsRead.addAll(plan.columnsReadFrom(trace.table));
            groupings
                    .of(trace, plan, table.stored == null ? List.of() : table.stored.key())
                    .ifPresentOrElse(
                            table.groupings::add, () -> table.cannotBeFollowed(whyLost(trace)));
        }
    }

    private String whyLost(Trace trace) {
        if (!trace.lostAt.isEmpty()) {
            return "behind " + trace.lostAt + ", its rows determine no column";
        }
        return load.key.isEmpty()
                ? "its rows determine no column that can name a group"
                : "its rows do not determine the key of " + load.table;
    }

    private BaseTable baseTable(String identifier) {
        Optional<TableName> name = sources.named(identifier);
        return new BaseTable(
                name.map(TableName::toString).orElse(identifier),
                name.flatMap(sources::stored).orElse(null));
    }

    private boolean hasOneRowPerKey() {
        if (load.feeds.stream().map(feed -> feed.source).distinct().count() > 1) {
            return false;
        }
        QueryPlan plan = plans.planOf(load.feeds.get(0).source).orElse(null);
        if (plan == null) {
            return false;
        }
        List<String> key = new ArrayList<>();
        load.key.forEach(name -> FlinkSql.findColumn(name, plan.columns).ifPresent(key::add));
        return plan.keys().stream().anyMatch(key::containsAll);
    }
}
