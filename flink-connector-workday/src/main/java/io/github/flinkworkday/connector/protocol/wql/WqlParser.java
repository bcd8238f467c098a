package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.error.WorkdayException;

import javax.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes a query apart as far as it takes to add to it safely. Conditions stay as they were typed,
 * with their brackets known to match, and Workday judges them.
 */
final class WqlParser {
    private static final int MOST_DEPTH = 32;
    private static final Set<String> AGGREGATES = Set.of("COUNT", "SUM", "AVG", "MIN", "MAX");

    /** In the order in which they must come. */
    enum Clause {
        PARAMETERS,
        SELECT,
        FROM,
        WHERE_ON,
        WHERE,
        GROUP_BY,
        HAVING,
        ORDER_BY,
        LIMIT;

        @Override
        public String toString() {
            return name().replace('_', ' ');
        }
    }

    private final Map<Clause, List<Token>> clauses = new EnumMap<>(Clause.class);

    private WqlParser() {}

    static WqlQuery parse(String text) {
        if (!Unicode.isValid(text)) {
            throw mistake("has half a character");
        }
        List<Token> tokens = Token.allOf(text);
        while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).is(";")) {
            tokens.remove(tokens.size() - 1);
        }
        WqlParser parser = new WqlParser();
        parser.divide(tokens);
        return parser.query();
    }

    static WorkdayException mistake(String clause) {
        return Errors.settings("'wql.query' %s.", clause);
    }

    private void divide(List<Token> tokens) {
        Deque<String> open = new ArrayDeque<>();
        Clause current = null;
        List<Token> body = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            Clause next = open.isEmpty() ? clauseAt(tokens, at, current) : null;
            if (next != null && current != null && next.compareTo(current) <= 0) {
                throw mistake(
                        String.format(
                                "has %s after %s. It is one query, whose clauses come in the order %s",
                                next, current, Arrays.toString(Clause.values())));
            } else if (next != null) {
                current = next;
                body = new ArrayList<>();
                clauses.put(next, body);
                at += next.toString().contains(" ") ? 1 : 0;
            } else if (current == null) {
                throw mistake(
                        "begins with "
                                + Errors.quote(tokens.get(at).text)
                                + ", and must begin with SELECT or PARAMETERS");
            } else {
                nest(tokens.get(at), open);
                body.add(tokens.get(at));
            }
        }
        if (!open.isEmpty()) {
            throw mistake("lacks a closing " + open.peek());
        }
    }

    /** WQL reserves no word, so a field may be called {@code order} or {@code limit}. */
    @Nullable
    private static Clause clauseAt(List<Token> tokens, int at, @Nullable Clause current) {
        Token word = tokens.get(at);
        String next = at + 1 < tokens.size() ? tokens.get(at + 1).text : "";
        if (word.is("WHERE") && next.equalsIgnoreCase("ON")) {
            return current == Clause.WHERE_ON ? null : Clause.WHERE_ON;
        } else if (word.is("GROUP") || word.is("ORDER")) {
            Clause ordered = word.is("GROUP") ? Clause.GROUP_BY : Clause.ORDER_BY;
            return next.equalsIgnoreCase("BY") ? ordered : null;
        } else if (word.is("LIMIT")) {
            return next.matches("\\d+") ? Clause.LIMIT : null;
        } else if (word.is("PARAMETERS")) {
            return current == null ? Clause.PARAMETERS : null;
        }
        return Stream.of(Clause.SELECT, Clause.FROM, Clause.WHERE, Clause.HAVING)
                .filter(clause -> word.is(clause.name()))
                .findFirst()
                .orElse(null);
    }

    private static void nest(Token token, Deque<String> open) {
        if (token.is("(") || token.is("{")) {
            open.push(token.is("(") ? ")" : "}");
        } else if ((token.is(")") || token.is("}")) && !token.text.equals(open.poll())) {
            throw mistake("has a " + token.text + " that closes nothing");
        } else if (token.is(";")) {
            throw mistake("goes on after a semicolon. A table has one query");
        }
        if (open.size() > MOST_DEPTH) {
            throw mistake("has brackets more than " + MOST_DEPTH + " deep");
        }
    }

    private WqlQuery query() {
        for (Clause clause : Clause.values()) {
            boolean needed =
                    clause == Clause.SELECT || clause == Clause.FROM || clauses.containsKey(clause);
            if (needed && tokensOf(clause).isEmpty()) {
                throw mistake(
                        clauses.containsKey(clause)
                                ? "has nothing after " + clause
                                : "has no "
                                        + clause
                                        + ". It should read like SELECT workdayID, fullName FROM allWorkers");
            }
        }
        if (tokensOf(Clause.LIMIT).size() > 1) {
            throw mistake("goes on after its LIMIT, which takes one number and comes last");
        }
        List<Token> from = tokensOf(Clause.FROM);
        if (!from.get(0).isName()
                || (from.size() > 1 && !isBracketed(from.subList(1, from.size()), "("))) {
            throw mistake(
                    "reads FROM "
                            + Errors.quote(Token.join(from))
                            + ". WQL takes one data source by its alias, perhaps with parameters in brackets, and has no join");
        }
        Map<String, String> parameters = assignments(tokensOf(Clause.PARAMETERS));
        Map<String, String> arguments =
                assignments(from.size() == 1 ? List.of() : from.subList(2, from.size() - 1));
        Map<Clause, String> rest = new EnumMap<>(Clause.class);
        for (Clause clause : EnumSet.range(Clause.WHERE_ON, Clause.LIMIT)) {
            if (clauses.containsKey(clause)) {
                rest.put(clause, Token.join(tokensOf(clause)));
            }
        }
        return new WqlQuery(
                parameters, items(tokensOf(Clause.SELECT)), from.get(0).text, arguments, rest);
    }

    private List<Token> tokensOf(Clause clause) {
        return clauses.getOrDefault(clause, List.of());
    }

    private static Map<String, String> assignments(List<Token> tokens) {
        Map<String, String> values = new LinkedHashMap<>();
        for (List<Token> one : betweenCommas(tokens)) {
            if (one.size() < 3 || !one.get(0).isName() || !one.get(1).is("=")) {
                throw mistake(
                        "has the parameter "
                                + Errors.quote(Token.join(one))
                                + ", which should read name = value");
            }
            if (values.put(one.get(0).text, Token.join(one.subList(2, one.size()))) != null) {
                throw mistake("sets the parameter " + one.get(0).text + " twice");
            }
        }
        return values;
    }

    private static List<Selected> items(List<Token> tokens) {
        Map<String, Selected> byName = new LinkedHashMap<>();
        for (List<Token> typed : betweenCommas(tokens)) {
            Selected item = namedItem(typed);
            Selected earlier = byName.putIfAbsent(item.name.toLowerCase(Locale.ROOT), item);
            if (earlier != null && !earlier.expression.equals(item.expression)) {
                throw mistake(
                        "selects two things as " + item.name + ". Give one another name with AS");
            }
        }
        if (byName.isEmpty()) {
            throw mistake("has a list of fields that is empty");
        }
        return new ArrayList<>(byName.values());
    }

    private static Selected namedItem(List<Token> tokens) {
        int size = tokens.size();
        if (size > 2 && tokens.get(size - 2).is("AS")) {
            Token name = tokens.get(size - 1);
            if (!name.isName()) {
                throw mistake(
                        "names a column "
                                + Errors.quote(name.text)
                                + ". After AS, WQL takes only letters, digits and underscores, without quotes");
            }
            return item(tokens.subList(0, size - 2)).as(name.text);
        }
        Selected item = item(tokens);
        if (item.name.isEmpty()) {
            throw mistake(
                    String.format(
                            "gives %s no name for its column. Write %1$s AS total",
                            item.expression));
        }
        return item;
    }

    private static Selected item(List<Token> tokens) {
        Token first = tokens.get(0);
        List<Token> rest = tokens.subList(1, tokens.size());
        String function = first.text.toUpperCase(Locale.ROOT);
        if (first.isName() && rest.isEmpty()) {
            return Selected.field(first.text);
        } else if (first.isName() && isBracketed(rest, "{")) {
            return Selected.related(first.text, items(rest.subList(1, rest.size() - 1)));
        } else if (AGGREGATES.contains(function) && isBracketed(rest, "(")) {
            String argument = Token.join(rest.subList(1, rest.size() - 1));
            Token last = rest.get(rest.size() - 2);
            return Selected.aggregate(
                    function, last.isName() ? last.text : "", argument.equals("*") ? "" : argument);
        }
        throw mistake("selects " + Errors.quote(Token.join(tokens)) + ". " + adviceFor(tokens));
    }

    private static String adviceFor(List<Token> item) {
        if (item.get(0).is("*")) {
            return "WQL has no SELECT *: name the fields";
        } else if (item.get(0).is("DISTINCT")) {
            return "WQL has no SELECT DISTINCT: use GROUP BY";
        } else if (item.size() > 1 && item.get(1).is(".")) {
            return "Related fields stand in braces, as in location{locationName}";
        }
        return "WQL takes the aliases of fields, separated by commas, each perhaps with AS and a name";
    }

    /** Whether one pair of brackets encloses all the rest. */
    private static boolean isBracketed(List<Token> tokens, String opening) {
        Deque<String> open = new ArrayDeque<>();
        for (int at = 0; at < tokens.size(); at++) {
            nest(tokens.get(at), open);
            if (open.isEmpty()) {
                return tokens.get(0).is(opening) && at == tokens.size() - 1;
            }
        }
        return false;
    }

    /** A comma too many, as an edit leaves one, separates nothing. */
    private static List<List<Token>> betweenCommas(List<Token> tokens) {
        List<List<Token>> parts = new ArrayList<>();
        Deque<String> open = new ArrayDeque<>();
        int start = 0;
        for (int at = 0; at < tokens.size(); at++) {
            nest(tokens.get(at), open);
            if (open.isEmpty() && tokens.get(at).is(",")) {
                parts.add(tokens.subList(start, at));
                start = at + 1;
            }
        }
        parts.add(tokens.subList(start, tokens.size()));
        parts.removeIf(List::isEmpty);
        return parts;
    }
}
