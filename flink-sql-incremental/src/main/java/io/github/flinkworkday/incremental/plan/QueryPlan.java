package io.github.flinkworkday.incremental.plan;

import org.apache.flink.annotation.Internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** What a query's plan shows: the tables under it, where their changes can show, and its keys. */
@Internal
public final class QueryPlan {
    private static final Logger LOG = LoggerFactory.getLogger(QueryPlan.class);

    /** The query's columns, to which traces and keys refer by position. */
    public final List<String> columns;

    public final Calls calls;
    private final Output result;
    private final Map<String, Set<String>> columnsRead;
    private final List<PlanJson> operators;

    private QueryPlan(
            List<String> columns,
            Output result,
            Map<String, Set<String>> columnsRead,
            List<PlanJson> operators) {
        this.columns = columns;
        this.result = result;
        this.columnsRead = columnsRead;
        this.operators = operators;
        this.calls = new Calls(operators);
    }

    /**
     * From the JSON of a compiled batch plan that inserts the query's rows somewhere. Empty if it
     * is laid out in a way that is not known here.
     */
    public static Optional<QueryPlan> parse(String json, List<String> columns) {
        try {
            Operators operators = new Operators(PlanJson.parse(json));
            return Optional.of(
                    new QueryPlan(
                            columns,
                            operators.result(),
                            operators.columnsRead,
                            operators.ofQuery()));
        } catch (RuntimeException e) {
            LOG.debug("A plan of this version of Flink is not understood.", e);
            return Optional.empty();
        }
    }

    /** For some columns of a table, which take no planner. */
    public static QueryPlan ofTable(String table, List<String> columns, List<String> key) {
        return new QueryPlan(
                columns,
                Output.ofTable(table, columns, key),
                Map.of(table, Set.copyOf(columns)),
                List.of());
    }

    /** For each table at least one, and one more for each further way that its rows take. */
    public List<Trace> traces() {
        return result.traces;
    }

    public Set<String> columnsReadFrom(String table) {
        return columnsRead.getOrDefault(table, Set.of());
    }

    /** Sets of columns in which no two rows agree. */
    public List<List<String>> keys() {
        List<List<String>> keys = new ArrayList<>();
        for (Set<Integer> key : result.keys) {
            keys.add(key.stream().sorted().map(columns::get).collect(Collectors.toList()));
        }
        return keys;
    }

    /** An operator that keeps the query from having one row for each row of one table, in words. */
    public Optional<String> reshapedBy() {
        return Optional.ofNullable(result.reshapedBy);
    }

    /** Whether it does no more than filter and project the rows of one table. */
    public boolean passesRowsOn() {
        return result.reshapedBy == null || result.reshapedBy.equals(Operators.FILTER);
    }

    /** The same for two plans only if they do the same. */
    @Override
    public String toString() {
        return columns + operators.stream().map(PlanJson::withoutId).collect(joining());
    }
}
