package io.github.flinkworkday.incremental.plan;

import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.sql.Sql;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A value that one row of a table determines: a column, or an expression over its columns. */
@Internal
public final class Term {
    private static final Set<String> FUNCTIONS =
            Set.of(
                    "ABS",
                    "COALESCE",
                    "CONCAT",
                    "DATE_FORMAT",
                    "LEFT",
                    "LOWER",
                    "MOD",
                    "RIGHT",
                    "SUBSTR",
                    "SUBSTRING",
                    "UPPER");
    private static final Set<String> OPERATORS = Set.of("+", "-", "*", "||");

    /** Those that begin alike in Flink and in the warehouses, as weeks do not. */
    private static final Set<String> PERIODS = Set.of("YEAR", "QUARTER", "MONTH", "DAY");

    /** The types whose literals the plan spells as SQL does. */
    private static final List<String> PLAIN_LITERALS =
            List.of("CHAR(", "VARCHAR(", "TINYINT", "SMALLINT", "INT ", "BIGINT");

    public final String flinkSql;

    /** Null unless the warehouse is known to work it out as Flink does. */
    public final @Nullable String warehouseSql;

    /** The table's columns that it reads. */
    public final Set<String> columns;

    private Term(String flinkSql, @Nullable String warehouseSql, Set<String> columns) {
        this.flinkSql = flinkSql;
        this.warehouseSql = warehouseSql;
        this.columns = columns;
    }

    static Term column(String name) {
        return new Term(FlinkSql.name(name), Sql.quote(name), Set.of(name));
    }

    /** The column, if the term is nothing more. */
    public Optional<String> asColumn() {
        return columns.stream().filter(this::isColumn).findAny();
    }

    public boolean isColumn(String name) {
        return flinkSql.equals(FlinkSql.name(name));
    }

    /** Empty if the expression reads another input than these, or can't be written as SQL again. */
    static Optional<Term> of(PlanJson expression, Map<Integer, Term> inputs) {
        if (inputOf(expression) >= 0) {
            return Optional.ofNullable(inputs.get(inputOf(expression)));
        }
        switch (expression.text("kind")) {
            case "LITERAL":
                return literal(expression);
            case "CALL":
                return call(expression, inputs);
            default:
                return Optional.empty();
        }
    }

    /** The input that an expression merely passes on, or -1. */
    static int inputOf(PlanJson expression) {
        if (expression.builtIn().equals("CAST") && !typeOf(expression).isEmpty()) {
            PlanJson operand = expression.list("operands").get(0);
            return typeOf(operand).equals(typeOf(expression)) ? inputOf(operand) : -1;
        }
        return expression.text("kind").equals("INPUT_REF")
                ? Integer.parseInt(expression.text("inputIndex"))
                : -1;
    }

    private static Optional<Term> literal(PlanJson literal) {
        String type = literal.text("type") + " ";
        String value = literal.text("value");
        if (literal.text("symbol").equals("TIME_UNIT_RANGE")) {
            return Optional.of(new Term(value, null, Set.of()));
        } else if (literal.get("value").isEmpty()
                || PLAIN_LITERALS.stream().noneMatch(type::startsWith)) {
            return Optional.empty();
        }
        String spelled = type.contains("CHAR") ? "'" + value.replace("'", "''") + "'" : value;
        return Optional.of(new Term(cast(spelled, literal), null, Set.of()));
    }

    private static Optional<Term> call(PlanJson call, Map<Integer, Term> inputs) {
        List<Term> operands = new ArrayList<>();
        Set<String> columns = new TreeSet<>();
        for (PlanJson operand : call.list("operands")) {
            Optional<Term> term = of(operand, inputs);
            if (term.isEmpty()) {
                return Optional.empty();
            }
            operands.add(term.get());
            columns.addAll(term.get().columns);
        }
        List<String> sql =
                operands.stream().map(term -> term.flinkSql).collect(Collectors.toList());
        return spell(call, sql).map(text -> new Term(text, inWarehouse(call, operands), columns));
    }

    private static Optional<String> spell(PlanJson call, List<String> operands) {
        String name = call.builtIn();
        boolean binary = operands.size() == 2;
        if (name.equals("CAST") && !call.text("type").isEmpty()) {
            return Optional.of(cast(operands.get(0), call));
        } else if (binary && (name.equals("FLOOR") || name.equals("CEIL"))) {
            return Optional.of(name + "(" + String.join(" TO ", operands) + ")");
        } else if (binary && name.equals("EXTRACT")) {
            return Optional.of(name + "(" + String.join(" FROM ", operands) + ")");
        } else if (binary && OPERATORS.contains(name)) {
            return Optional.of("(" + String.join(" " + name + " ", operands) + ")");
        } else if (FUNCTIONS.contains(name)) {
            return Optional.of(name + "(" + String.join(", ", operands) + ")");
        }
        return Optional.empty();
    }

    private static String cast(String value, PlanJson typed) {
        return "CAST(" + value + " AS " + typeOf(typed) + ")";
    }

    private static String typeOf(PlanJson expression) {
        return expression.text("type").replace(" NOT NULL", "");
    }

    private static @Nullable String inWarehouse(PlanJson call, List<Term> operands) {
        boolean floorsDate =
                call.builtIn().equals("FLOOR")
                        && operands.size() == 2
                        && call.text("type").startsWith("DATE")
                        && PERIODS.contains(operands.get(1).flinkSql);
        if (!floorsDate || operands.get(0).warehouseSql == null) {
            return null;
        }
        return String.format(
                "CAST(date_trunc('%s', CAST(%s AS timestamp)) AS date)",
                operands.get(1).flinkSql, operands.get(0).warehouseSql);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Term && flinkSql.equals(((Term) other).flinkSql);
    }

    @Override
    public int hashCode() {
        return flinkSql.hashCode();
    }

    @Override
    public String toString() {
        return flinkSql;
    }
}
