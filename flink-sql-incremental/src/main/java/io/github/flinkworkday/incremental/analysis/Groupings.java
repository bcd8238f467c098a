package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.plan.QueryPlan;
import io.github.flinkworkday.incremental.plan.Term;
import io.github.flinkworkday.incremental.plan.Trace;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/**
 * Chooses, among the columns that a changed row determines, those by which a load replaces rows.
 */
final class Groupings {
    /**
     * Any of the columns would be right. More of them make the groups smaller, and their queries
     * longer.
     */
    private static final int MOST_COLUMNS = 4;

    private final LoadDefinition load;
    private final Map<String, LogicalType> usable = new LinkedHashMap<>();

    /**
     * @param hasOneRowPerKey whether the plan proves that of the load's sources together
     */
    Groupings(
            LoadDefinition load, SourceTypes types, RowType tableColumns, boolean hasOneRowPerKey) {
        this.load = load;
        for (RowType.RowField column : tableColumns.getFields()) {
            String name = column.getName();
            // Rows that compete for one key must be read together.
            boolean keepsKeysWhole =
                    load.pit != null
                            ? load.pit.key.contains(name)
                            : hasOneRowPerKey || load.key.isEmpty() || load.key.contains(name);
            if (keepsKeysWhole && !RowColumns.OF_LOADS.contains(name)) {
                commonType(column, types)
                        .filter(Grouping::takes)
                        .ifPresent(type -> usable.put(name, type));
            }
        }
    }

    private Optional<LogicalType> commonType(RowType.RowField column, SourceTypes types) {
        Optional<LogicalType> common = Optional.of(column.getType());
        for (Feed feed : load.feeds) {
            LogicalType given =
                    SourceTypes.plain(types.column(feed.source, column.getName()).getType());
            common = common.flatMap(type -> Widening.common(type, given));
        }
        return common;
    }

    /** Empty if the trace has no column that would do. */
    Optional<Grouping> of(Trace trace, QueryPlan plan, List<String> keyOfSource) {
        Map<String, Term> terms = new LinkedHashMap<>();
        for (String name : usable.keySet()) {
            FlinkSql.findColumn(name, plan.columns)
                    .map(plan.columns::indexOf)
                    .map(trace.terms::get)
                    .ifPresent(term -> terms.put(name, term));
        }
        if (terms.isEmpty() || (load.pit != null && terms.size() < load.pit.key.size())) {
            return Optional.empty();
        }
        Collection<String> chosen = load.pit != null ? terms.keySet() : choose(terms, keyOfSource);
        terms.keySet().retainAll(new HashSet<>(chosen));
        List<RowType.RowField> fields = new ArrayList<>();
        terms.keySet()
                .forEach(
                        name ->
                                fields.add(
                                        new RowType.RowField(
                                                name, requireNonNull(usable.get(name)))));
        return Optional.of(new Grouping(new RowType(fields), List.copyOf(terms.values())));
    }

    /** The source's key, which names the fewest rows; else the table's; else the first few. */
    private Collection<String> choose(Map<String, Term> terms, List<String> keyOfSource) {
        List<String> sourceKey = new ArrayList<>();
        for (String column : keyOfSource) {
            terms.entrySet().stream()
                    .filter(term -> term.getValue().isColumn(column))
                    .findFirst()
                    .ifPresent(term -> sourceKey.add(term.getKey()));
        }
        if (!sourceKey.isEmpty() && sourceKey.size() == keyOfSource.size()) {
            return sourceKey;
        } else if (!load.key.isEmpty() && terms.keySet().containsAll(load.key)) {
            return load.key;
        }
        return terms.keySet().stream().limit(MOST_COLUMNS).collect(Collectors.toList());
    }
}
