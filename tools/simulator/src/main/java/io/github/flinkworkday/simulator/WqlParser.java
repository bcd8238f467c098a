package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.Aggregate;
import io.github.flinkworkday.simulator.WqlQuery.All;
import io.github.flinkworkday.simulator.WqlQuery.Any;
import io.github.flinkworkday.simulator.WqlQuery.Bare;
import io.github.flinkworkday.simulator.WqlQuery.Comparison;
import io.github.flinkworkday.simulator.WqlQuery.Condition;
import io.github.flinkworkday.simulator.WqlQuery.Item;
import io.github.flinkworkday.simulator.WqlQuery.Operator;
import io.github.flinkworkday.simulator.WqlQuery.Order;
import io.github.flinkworkday.simulator.WqlQuery.Quoted;
import io.github.flinkworkday.simulator.WqlQuery.Reference;
import io.github.flinkworkday.simulator.WqlQuery.Term;
import io.github.flinkworkday.simulator.WqlQuery.Value;
import io.github.flinkworkday.simulator.WqlQuery.Values;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads the text of a query. Keywords may be in any letter case, and strings have no escapes. */
final class WqlParser {
    private static final Pattern TOKEN =
            Pattern.compile("'[^']*'|\"[^\"]*\"|-?[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*|[!<>]=|\\S");
    private static final Pattern WORD = Pattern.compile("-?[\\p{L}\\p{N}_].*");
    private static final Pattern NAME = Pattern.compile("[\\p{L}_].*");
    private static final Set<String> RESERVED =
            Set.of("select", "from", "where", "having", "limit", "and", "or", "as");
    private static final int LIMIT_BELOW = 1_000_000;

    private final List<String> tokens;
    private final Map<String, Value> parameters = new LinkedHashMap<>();
    private int next;

    private WqlParser(String text) {
        tokens = TOKEN.matcher(text).results().map(MatchResult::group).toList();
    }

    static WqlQuery parse(String text) {
        return new WqlParser(text).query();
    }

    private WqlQuery query() {
        if (take("parameters")) {
            parameters();
        }
        expect("select");
        List<Item> select = separated(",", this::item);
        expect("from");
        String source = name();
        if (take("(")) {
            parameters();
            expect(")");
        }
        Map<String, Condition> memberConditions = new LinkedHashMap<>();
        while (take("where on")) {
            memberConditions.put(name(), condition());
        }
        Condition where = take("where") ? condition() : Condition.ALWAYS;
        List<String> groupBy = take("group by") ? separated(",", this::name) : List.of();
        Condition having = take("having") ? condition() : Condition.ALWAYS;
        List<Order> orderBy = take("order by") ? separated(",", this::order) : List.of();
        int limit = take("limit") ? limit() : Integer.MAX_VALUE;
        if (next < tokens.size()) {
            throw unexpected();
        }
        return new WqlQuery(
                select,
                source,
                parameters,
                memberConditions,
                where,
                groupBy,
                having,
                orderBy,
                limit);
    }

    private void parameters() {
        do {
            String alias = word();
            expect("=");
            if (parameters.put(alias, value()) != null) {
                throw Refusal.invalidQuery("The parameter " + alias + " was given more than once.");
            }
        } while (take(","));
    }

    private Item item() {
        Term term = term();
        List<Item> related = List.of();
        if (term.aggregate() == Aggregate.NONE && take("{")) {
            related = separated(",", this::item);
            expect("}");
        }
        return new Item(term, related, take("as") ? name() : term.name());
    }

    private Term term() {
        if (take("count (")) {
            Term count =
                    take("distinct")
                            ? new Term(Aggregate.COUNT_DISTINCT, name())
                            : new Term(Aggregate.COUNT, "");
            expect(")");
            return count;
        }
        for (Aggregate aggregate :
                List.of(Aggregate.SUM, Aggregate.AVG, Aggregate.MIN, Aggregate.MAX)) {
            if (take(aggregate + " (")) {
                Term term = new Term(aggregate, name());
                expect(")");
                return term;
            }
        }
        return new Term(Aggregate.NONE, name());
    }

    private Order order() {
        Term term = term();
        boolean descending = !take("asc") && take("desc");
        return new Order(term, descending);
    }

    private int limit() {
        if (!peek().matches("\\d{1,9}") || Integer.parseInt(peek()) >= LIMIT_BELOW) {
            throw Refusal.invalidQuery("LIMIT takes a number below " + LIMIT_BELOW + ".");
        }
        return Integer.parseInt(tokens.get(next++));
    }

    private Condition condition() {
        List<Condition> alternatives = separated("or", this::conjunction);
        return alternatives.size() == 1 ? alternatives.get(0) : new Any(alternatives);
    }

    private Condition conjunction() {
        List<Condition> parts = separated("and", this::comparison);
        return parts.size() == 1 ? parts.get(0) : new All(parts);
    }

    private Condition comparison() {
        if (take("(")) {
            Condition bracketed = condition();
            expect(")");
            return bracketed;
        }
        Term term = term();
        for (Operator operator : Operator.values()) {
            if (take(operator.written)) {
                return new Comparison(term, operator, operands(operator));
            }
        }
        throw unexpected();
    }

    private List<Value> operands(Operator operator) {
        if (operator == Operator.IS_EMPTY || operator == Operator.IS_NOT_EMPTY) {
            return List.of();
        }
        boolean takesList = operator == Operator.IN || operator == Operator.NOT_IN;
        if (takesList && !peek().equals("(")) {
            throw unexpected();
        }
        Value value = value();
        List<Value> values = value instanceof Values list ? list.members() : List.of(value);
        if (!takesList && values.size() > 1) {
            throw Refusal.invalidQuery("The operator " + operator.written + " takes one value.");
        }
        return values;
    }

    private Value value() {
        if (!take("(")) {
            return scalar();
        }
        List<Value> members = separated(",", this::member);
        expect(")");
        return new Values(members);
    }

    private Value member() {
        Value first = scalar();
        if (first instanceof Bare idType && take("=")) {
            Value id = scalar();
            return new Reference(
                    idType.word(),
                    id instanceof Quoted quoted ? quoted.text() : ((Bare) id).word());
        }
        return first;
    }

    private Value scalar() {
        String token = peek();
        boolean quoted = token.length() > 1 && (token.startsWith("'") || token.startsWith("\""));
        if (!quoted && !WORD.matcher(token).matches()) {
            throw unexpected();
        }
        next++;
        return quoted ? new Quoted(token.substring(1, token.length() - 1)) : new Bare(token);
    }

    private String name() {
        if (RESERVED.contains(peek().toLowerCase(Locale.ROOT))) {
            throw unexpected();
        }
        return word();
    }

    private String word() {
        if (!NAME.matcher(peek()).matches()) {
            throw unexpected();
        }
        return tokens.get(next++);
    }

    private <T> List<T> separated(String separator, Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (take(separator));
        return elements;
    }

    /** Moves past these words, if they come next. */
    private boolean take(String words) {
        int at = next;
        for (String word : words.split(" ", -1)) {
            if (at == tokens.size() || !tokens.get(at++).equalsIgnoreCase(word)) {
                return false;
            }
        }
        next = at;
        return true;
    }

    private void expect(String words) {
        if (!take(words)) {
            throw unexpected();
        }
    }

    private String peek() {
        return next < tokens.size() ? tokens.get(next) : "";
    }

    private Refusal unexpected() {
        return Refusal.invalidQuery(
                "Invalid WQL syntax "
                        + (peek().isEmpty() ? "at the end." : "at or near '" + peek() + "'."));
    }
}
