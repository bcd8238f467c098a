package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.plan.Calls;
import io.github.flinkworkday.incremental.plan.QueryPlan;
import io.github.flinkworkday.incremental.plan.Term;
import io.github.flinkworkday.incremental.plan.Trace;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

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
    private final Map<TableName, Optional<QueryPlan>> plans = new LinkedHashMap<>();
    private @Nullable SourceTypes types;
    private @Nullable List<BaseTable> baseTables;

    /** {@code tableColumns} gives those of the load's table that its rows fill. */
    public LoadAnalysis(
            LoadDefinition load, Sources sources, Jobs jobs, Supplier<RowType> tableColumns) {
        this.load = load;
        this.sources = sources;
        this.jobs = jobs;
        this.tableColumns = tableColumns;
    }

    /** For a load whose table exists. */
    public static LoadAnalysis ofExisting(
            LoadDefinition load, Session session, Sources sources, Jobs jobs) {
        return new LoadAnalysis(
                load, sources, jobs, () -> RowColumns.ofTable(load.table, session, sources, jobs));
    }

    public SourceTypes types() {
        if (types == null) {
            types = new SourceTypes(load, sources, jobs);
        }
        return types;
    }

    /** Whether the load goes by the changes of the tables under it, and not by a cursor. */
    public boolean follows() {
        return load.isSnapshot() || objectionToCursor().isPresent();
    }

    /**
     * Why the rows past the mark are not all that changed, for a table that is to equal its source.
     */
    public Optional<String> objectionToCursor() {
        if (load.isSnapshot() || load.keepsRows() || load.namesItsChanges()) {
            return Optional.empty();
        }
        return load.feeds.stream().map(this::objectionTo).flatMap(Optional::stream).findFirst();
    }

    private Optional<String> objectionTo(Feed feed) {
        Optional<String> reason = whyAlwaysWhole();
        if (reason.isPresent()) {
            return reason;
        }
        QueryPlan plan = planOf(feed.source).orElseThrow();
        if (plan.reshapedBy().isPresent()) {
            return Optional.of(feed.source + " has " + plan.reshapedBy().get());
        }
        TableName table = sources.named(plan.traces().get(0).table).orElse(feed.source);
        StoredTable stored = sources.stored(table).orElse(null);
        if (stored != null && stored.isBookkeeping(Bookkeeping.LOADED_AT)) {
            return Optional.of("rows can leave " + table);
        } else if (stored != null && stored.isView() && !sources.showsChanges(table)) {
            return Optional.of(table + " is a view of the warehouse's own");
        } else if (stored != null && load.pit != null && !load.has(LoadOptions.CURSOR)) {
            return Optional.of("a version can be dated before the mark");
        }
        return load.key.isEmpty()
                ? objectionWithoutKey(feed, plan, sources.keyOf(table))
                : Optional.empty();
    }

    private Optional<String> objectionWithoutKey(
            Feed feed, QueryPlan plan, List<String> keyOfSource) {
        Optional<Term> cursor =
                FlinkSql.findColumn(Identifiers.unquote(feed.cursor), plan.columns)
                        .map(plan.columns::indexOf)
                        .map(plan.traces().get(0).terms::get);
        if (!keyOfSource.isEmpty()
                && (cursor.isEmpty() || keyOfSource.stream().noneMatch(cursor.get()::isColumn))) {
            return Optional.of("without a key, the table would have an edited row twice");
        } else if (types().cursorType().is(LogicalTypeRoot.DATE)) {
            return Optional.of("without a key, the day of the mark can't be read again");
        }
        return Optional.empty();
    }

    /** Why the sources may give other rows although no table has changed. */
    public Optional<String> whyAlwaysWhole() {
        for (Feed feed : load.feeds) {
            if (planOf(feed.source).isEmpty()) {
                return Optional.of("Flink does not show the plan of " + feed.source);
            }
        }
        return calls().stream()
                .map(Calls::notDeterministic)
                .flatMap(Optional::stream)
                .findFirst()
                .map(name -> name + " is not deterministic");
    }

    /** Refuses a definition that could not give the right table. */
    public void check(boolean hasConnector) {
        if (!jobs.timeZone().getRules().isFixedOffset()
                && calls().stream().anyMatch(Calls::roundInstantsToDays)) {
            throw invalid(
                    "A view of %s rounds a TIMESTAMP_LTZ to days or more. Flink does that with each row's own offset, so in %s a period in which the clocks change would come twice. Round CAST(... AS DATE) instead.",
                    load.table, jobs.timeZone());
        }
        boolean losesLateRows =
                load.keepsRows()
                        && !load.mayReadAgain()
                        && !load.storesCursor()
                        && load.inclusive == null;
        if (losesLateRows && types().cursorType().is(LogicalTypeRoot.DATE)) {
            throw invalid(
                    "%s appends by a DATE, and would miss later rows of the mark's day. Set 'load.kind' to 'stage', which finds them.",
                    load.table);
        }
        Optional<String> objection = objectionToCursor();
        if (objection.isEmpty()) {
            return;
        } else if (hasConnector) {
            throw invalid(
                    "The cursor of %s is not enough, since %s, and a load can't remove rows from a table with a connector. Set 'load.kind' to 'stage' if it is to keep them.",
                    load.table, objection.get());
        }
        for (BaseTable table : baseTables()) {
            if (table.stored == null) {
                throw invalid(
                        "The cursor of %s is not enough, since %s. To equal its source, it would have to read all of %s each time. Remove 'load.cursor' to allow that, or load %s into a stage first.",
                        load.table, objection.get(), table.name, table.name);
            }
        }
    }

    /** The columns of a key that the plan proves, and that can't be NULL; or none. */
    public List<String> provenKey() {
        if (load.feeds.size() > 1) {
            return List.of();
        }
        TableName source = load.feeds.get(0).source;
        for (List<String> key : planOf(source).map(QueryPlan::keys).orElse(List.of())) {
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
        LogicalType type = types().column(source, name).getType();
        return !type.isNullable() && Grouping.takes(type);
    }

    /** The tables under the load's sources, in the order of their plans. */
    public List<BaseTable> baseTables() {
        if (baseTables == null) {
            Groupings groupings =
                    new Groupings(load, types(), tableColumns.get(), hasOneRowPerKey());
            Map<String, BaseTable> found = new LinkedHashMap<>();
            load.feeds.forEach(feed -> addTablesUnder(feed.source, groupings, found));
            baseTables = List.copyOf(found.values());
        }
        return baseTables;
    }

    private void addTablesUnder(
            TableName source, Groupings groupings, Map<String, BaseTable> found) {
        QueryPlan plan = planOf(source).orElse(null);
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
        QueryPlan plan = planOf(load.feeds.get(0).source).orElse(null);
        if (plan == null) {
            return false;
        }
        List<String> key = new ArrayList<>();
        load.key.forEach(name -> FlinkSql.findColumn(name, plan.columns).ifPresent(key::add));
        return plan.keys().stream().anyMatch(key::containsAll);
    }

    /** Changes whenever a plan does, also with the day, if the planner has worked that into it. */
    public String digest() {
        return Digest.of(
                allPlans().stream()
                        .map(
                                plan ->
                                        plan.toString()
                                                .replace(FlinkSql.name(sources.catalogName), ""))
                        .collect(Collectors.toList()));
    }

    List<Calls> calls() {
        return allPlans().stream().map(plan -> plan.calls).collect(Collectors.toList());
    }

    ZoneId timeZone() {
        return jobs.timeZone();
    }

    private List<QueryPlan> allPlans() {
        List<QueryPlan> all = new ArrayList<>();
        for (Feed feed : load.feeds) {
            planOf(feed.source).ifPresent(all::add);
            if (!feed.changes.equals(feed.source)) {
                planOf(feed.changes).ifPresent(all::add);
            }
        }
        return all;
    }

    private Optional<QueryPlan> planOf(TableName relation) {
        return plans.computeIfAbsent(relation, this::plan);
    }

    /** Plans only the columns and expressions that the load takes, since no other bears on it. */
    private Optional<QueryPlan> plan(TableName relation) {
        List<String> available = sources.columnsOf(relation);
        List<String> names = new ArrayList<>();
        Set<String> expressions = new LinkedHashSet<>();
        for (String name : load.pit != null ? load.pit.key : tableColumns.get().getFieldNames()) {
            FlinkSql.findColumn(name, available).ifPresent(names::add);
        }
        for (String text : expressionsOn(relation)) {
            FlinkSql.findColumn(Identifiers.unquote(text), available)
                    .ifPresentOrElse(
                            names::add, () -> expressions.add(sources.expression(relation, text)));
        }
        List<String> columns = names.stream().distinct().collect(Collectors.toList());
        boolean isTable = sources.find(relation).isPresent() && sources.queryOf(relation).isEmpty();
        if (isTable && expressions.isEmpty()) {
            return Optional.of(
                    QueryPlan.ofTable(sources.sql(relation), columns, sources.keyOf(relation)));
        }
        // This names a source that is missing, or an expression that does not fit.
        types();
        List<String> values = columns.stream().map(FlinkSql::name).collect(Collectors.toList());
        for (String expression : expressions) {
            columns.add(TableName.OWN_PREFIX + columns.size());
            values.add(expression + " AS " + columns.get(columns.size() - 1));
        }
        String query = "SELECT " + String.join(", ", values) + " FROM " + sources.sql(relation);
        return jobs.planOf(query).map(json -> QueryPlan.parse(json, columns, jobs.classLoader));
    }

    private List<String> expressionsOn(TableName relation) {
        List<String> texts = new ArrayList<>();
        for (Feed feed : load.feeds) {
            if (feed.changes.equals(relation) && feed.hasCursor()) {
                texts.add(sources.cursorOf(feed));
            }
            if (feed.source.equals(relation) && load.deleteWhen != null) {
                texts.add(load.deleteWhen);
            }
            if (feed.source.equals(relation)
                    && load.pit != null
                    && load.pit.satellites.contains(feed)) {
                texts.add(load.pit.time);
                sources.atEnd(feed, load.pit.time).ifPresent(texts::add);
            }
        }
        return texts;
    }
}
