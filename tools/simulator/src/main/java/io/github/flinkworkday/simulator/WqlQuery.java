package io.github.flinkworkday.simulator;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A query as it was written. Nothing in it has been checked against a data source.
 *
 * @param parameters those of {@code PARAMETERS} and those in the brackets after {@code FROM}
 * @param memberConditions the conditions of {@code WHERE ON}, by field
 */
record WqlQuery(
        List<Item> select,
        String source,
        Map<String, Value> parameters,
        Map<String, Condition> memberConditions,
        Condition where,
        List<String> groupBy,
        Condition having,
        List<Order> orderBy,
        int limit) {

    /** What a query does with a field. */
    enum Aggregate {
        NONE,
        COUNT,
        COUNT_DISTINCT,
        SUM,
        AVG,
        MIN,
        MAX
    }

    /** A field, or an aggregate of one. The field of {@code COUNT()} is empty text. */
    record Term(Aggregate aggregate, String field) {
        /** The key under which a row has it, unless it is renamed. */
        String name() {
            return aggregate == Aggregate.NONE
                    ? field
                    : aggregate.name().toLowerCase(Locale.ROOT)
                            + (field.isEmpty() ? "" : "_" + field);
        }
    }

    /** An entry of {@code SELECT}, with those in its braces. */
    record Item(Term term, List<Item> related, String name) {}

    /** An entry of {@code ORDER BY}. */
    record Order(Term term, boolean descending) {}

    /** What stands to the right of an operator. */
    sealed interface Value {}

    /** Text, a date or a moment. */
    record Quoted(String text) implements Value {}

    /** A number, a boolean, a WID or an alias. */
    record Bare(String word) implements Value {}

    /** An instance named by a type of id. */
    record Reference(String idType, String id) implements Value {}

    /** Values in brackets. */
    record Values(List<Value> members) implements Value {}

    /** The operators, each as it is written. */
    enum Operator {
        EQUAL("="),
        NOT_EQUAL("!="),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">="),
        IN("in"),
        NOT_IN("not in"),
        CONTAINS("contains"),
        NOT_CONTAINS("not contains"),
        STARTS_WITH("startswith"),
        ENDS_WITH("endswith"),
        IS_EMPTY("is empty"),
        IS_NOT_EMPTY("is not empty");

        final String written;

        Operator(String written) {
            this.written = written;
        }

        boolean negates() {
            return this == NOT_EQUAL || this == NOT_IN || this == NOT_CONTAINS;
        }

        boolean boundsAbove() {
            return this == LESS || this == AT_MOST;
        }

        boolean boundsBelow() {
            return this == GREATER || this == AT_LEAST;
        }
    }

    /** What a row must meet. */
    sealed interface Condition {
        Condition ALWAYS = new All(List.of());
    }

    /** Conditions joined by {@code AND}. */
    record All(List<Condition> parts) implements Condition {}

    /** Conditions joined by {@code OR}. */
    record Any(List<Condition> parts) implements Condition {}

    /** One operator, with its values: none, one, or those in brackets. */
    record Comparison(Term term, Operator operator, List<Value> values) implements Condition {}

    boolean aggregates() {
        return !groupBy.isEmpty()
                || select.stream().anyMatch(item -> item.term().aggregate() != Aggregate.NONE);
    }
}
