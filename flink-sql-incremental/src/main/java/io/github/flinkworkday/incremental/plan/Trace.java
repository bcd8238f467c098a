package io.github.flinkworkday.incremental.plan;

import org.apache.flink.annotation.Internal;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Where a change of one row of a table can show in an operator's output: only in rows that have the
 * values of these terms in these columns.
 *
 * <p>That depends on no other row. So after any number of changes to any tables, all differences
 * lie within the traces of the changed rows, as they were and as they are.
 */
@Internal
public final class Trace {
    /** With catalog and schema, as {@code FlinkSql.name} spells it. */
    public final String table;

    /** By the column's position. */
    public final Map<Integer, Term> terms;

    /** The columns that have either the term's value or NULL, as behind an outer join. */
    final Map<Integer, Term> termsOrNull;

    /** The operator behind which no column was left, in words; empty while one is. */
    public final String lostAt;

    Trace(String table, Map<Integer, Term> terms) {
        this(table, terms, Map.of(), "");
    }

    private Trace(
            String table, Map<Integer, Term> terms, Map<Integer, Term> termsOrNull, String lostAt) {
        this.table = table;
        this.terms = terms;
        this.termsOrNull = termsOrNull;
        this.lostAt = lostAt;
    }

    /** This trace behind an operator, which leaves it these columns. */
    Trace behind(String operator, Map<Integer, Term> exact, Map<Integer, Term> orNull) {
        boolean isLostHere = exact.isEmpty() && lostAt.isEmpty();
        return new Trace(table, exact, orNull, isLostHere ? operator : lostAt);
    }

    /**
     * Behind an operator that treats rows together if they agree in the keys of {@code outputs}.
     */
    Trace within(String operator, Map<Integer, Integer> outputs) {
        return behind(operator, moved(terms, outputs), Map.of());
    }

    /** Behind an operator that makes a row of each of several lists of expressions. */
    Trace projected(String operator, List<List<PlanJson>> rows) {
        Map<Integer, Term> exact = project(rows.get(0));
        rows.forEach(row -> exact.entrySet().retainAll(project(row).entrySet()));
        Map<Integer, Term> orNull = new TreeMap<>();
        for (int i = 0; rows.size() == 1 && i < rows.get(0).size(); i++) {
            Term term = termsOrNull.get(Term.inputOf(rows.get(0).get(i)));
            if (term != null) {
                orNull.put(i, term);
            }
        }
        return behind(operator, exact, orNull);
    }

    private Map<Integer, Term> project(List<PlanJson> expressions) {
        Map<Integer, Term> projected = new TreeMap<>();
        for (int i = 0; i < expressions.size(); i++) {
            PlanJson expression = expressions.get(i);
            Optional<Term> term = Term.of(expression, terms).or(() -> coalescedKey(expression));
            if (term.isPresent() && !term.get().columns.isEmpty()) {
                projected.put(i, term.get());
            }
        }
        return projected;
    }

    /** The {@code COALESCE} of an outer join's keys is the key, whichever side has it. */
    private Optional<Term> coalescedKey(PlanJson expression) {
        if (!expression.builtIn().equals("COALESCE")) {
            return Optional.empty();
        }
        Set<Term> values = new HashSet<>();
        boolean hasExact = false;
        for (PlanJson operand : expression.list("operands")) {
            int input = Term.inputOf(operand);
            Term term = terms.containsKey(input) ? terms.get(input) : termsOrNull.get(input);
            if (term == null) {
                return Optional.empty();
            }
            hasExact |= terms.containsKey(input);
            values.add(term);
        }
        return hasExact && values.size() == 1 ? values.stream().findAny() : Optional.empty();
    }

    /** The terms of those columns that have a new position. */
    static Map<Integer, Term> moved(Map<Integer, Term> terms, Map<Integer, Integer> positions) {
        Map<Integer, Term> moved = new TreeMap<>();
        terms.forEach(
                (column, term) -> {
                    Integer position = positions.get(column);
                    if (position != null) {
                        moved.put(position, term);
                    }
                });
        return moved;
    }
}
