package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.FunctionCode;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.plan.Calls;
import io.github.flinkworkday.incremental.plan.QueryPlan;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The plans of a load's sources, and the functions that they call. Each source is planned when it
 * is first asked about.
 */
@Internal
public final class SourcePlans {
    private final LoadDefinition load;
    private final Sources sources;
    private final Jobs jobs;
    private final Supplier<RowType> tableColumns;
    private final Map<TableName, Optional<QueryPlan>> plans = new LinkedHashMap<>();
    private final Map<String, FunctionCode> functions = new TreeMap<>();
    private @Nullable SourceTypes types;

    SourcePlans(LoadDefinition load, Sources sources, Jobs jobs, Supplier<RowType> tableColumns) {
        this.load = load;
        this.sources = sources;
        this.jobs = jobs;
        this.tableColumns = tableColumns;
    }

    public SourceTypes types() {
        if (types == null) {
            types = new SourceTypes(load, sources, jobs);
        }
        return types;
    }

    /** Why the sources may give other rows although no table has changed. */
    public Optional<String> whyAlwaysWhole() {
        for (Feed feed : load.feeds) {
            if (planOf(feed.source).isEmpty()) {
                return Optional.of("Flink's plan of " + feed.source + " can't be read");
            }
        }
        return functionThatIsNotDeterministic().map(name -> name + " is not deterministic");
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

    /** The warehouse's table, if a source does no more than filter and project its rows. */
    public Optional<StoredTable> onlyTableOf(TableName source) {
        return planOf(source)
                .filter(QueryPlan::passesRowsOn)
                .flatMap(plan -> sources.named(plan.traces().get(0).table))
                .flatMap(sources::stored);
    }

    List<Calls> calls() {
        return allPlans().stream().map(plan -> plan.calls).collect(Collectors.toList());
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

    Optional<QueryPlan> planOf(TableName relation) {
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
        return jobs.planOf(query).flatMap(json -> QueryPlan.parse(json, columns));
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

    /** By class, the functions that people have defined. */
    Map<String, FunctionCode> functions() {
        for (Calls calls : calls()) {
            calls.classes().forEach(name -> functions.computeIfAbsent(name, jobs::codeOf));
        }
        return functions;
    }

    private Optional<String> functionThatIsNotDeterministic() {
        Stream<String> builtIn =
                calls().stream().map(Calls::notDeterministic).flatMap(Optional::stream);
        Stream<String> defined =
                functions().entrySet().stream()
                        .filter(function -> !function.getValue().isDeterministic)
                        .map(Map.Entry::getKey);
        return Stream.concat(builtIn, defined).findFirst();
    }
}
