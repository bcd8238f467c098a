package io.github.flinkworkday.pipeline.filter;

import io.github.flinkworkday.pipeline.filter.ConditionTokens.Kind;
import io.github.flinkworkday.pipeline.filter.ConditionTokens.Token;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;

import javax.annotation.Nullable;

import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

import static java.util.stream.Collectors.joining;

/**
 * Turns a condition as Databricks SQL writes it into Flink SQL. Only the grammar can tell a column
 * named {@code Year} from the keyword, or a date from a text. What it does not know passes as it
 * is, for Flink to judge.
 */
@Internal
public final class ConditionParser {
    private static final int DEEPEST = 64;
    private static final String COMPARISONS = "= == <> != < <= > >= <=>";
    private static final Map<String, String> OPERATORS =
            Map.of("==", "=", "!=", "<>", "<=>", "IS NOT DISTINCT FROM", "!", "NOT");

    /** Keywords that can stand where a value is expected, and are followed by one. */
    private static final String PREFIXES =
            "NOT ! CASE WHEN BETWEEN SYMMETRIC ASYMMETRIC IN LIKE SIMILAR FROM BOTH LEADING TRAILING";

    static final String CLOCK_WORDS =
            "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP";

    private static final String TIME_UNITS = "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND";

    /** A piece of the result. A text literal keeps its token, since its type may still change. */
    private record Piece(
            String sql, @Nullable Token literal, @Nullable Token keyword, List<Piece> members) {
        static Piece value(String sql) {
            return new Piece(sql, null, null, List.of());
        }

        static Piece keyword(Token token) {
            return new Piece(
                    OPERATORS.getOrDefault(token.value(), token.value()), null, token, List.of());
        }

        boolean is(String keywords) {
            return keyword != null && keyword.is(keywords);
        }
    }

    private final List<Token> tokens;
    private final RowType columns;
    private final ZonedDateTime now;
    private final Function<String, LogicalType> typeOf;
    private int next;
    private int depth;

    private ConditionParser(
            String condition,
            RowType columns,
            ZonedDateTime now,
            Function<String, LogicalType> typeOf) {
        this.now = now;
        this.tokens = ConditionTokens.of(condition);
        this.columns = columns;
        this.typeOf = typeOf;
    }

    /**
     * @param now takes the place of Flink's clock
     * @param typeOf gives the type of an expression in Flink SQL
     * @throws ConditionTokens.Mistake with the place of what is wrong
     */
    public static String toFlinkSql(
            String condition,
            RowType columns,
            ZonedDateTime now,
            Function<String, LogicalType> typeOf) {
        ConditionParser parser = new ConditionParser(condition, columns, now, typeOf);
        List<Piece> pieces = parser.sequence();
        if (parser.peek().kind() != Kind.END) {
            throw parser.peek().mistake("this closes nothing.");
        }
        return sql(pieces);
    }

    /** Values and the keywords between them, up to whatever closes them. */
    private List<Piece> sequence() {
        if (++depth > DEEPEST) {
            throw peek().mistake("it is nested more than " + DEEPEST + " deep.");
        }
        List<Piece> pieces = new ArrayList<>();
        boolean valueComes = true;
        while (peek().kind() != Kind.END
                && !peek().is(") ]")
                && (valueComes || !peek().is("END"))) {
            if (valueComes && !isPrefix()) {
                pieces.add(sum());
                valueComes = false;
            } else {
                valueComes = keywords(pieces);
            }
        }
        depth--;
        typeLiterals(pieces);
        return pieces;
    }

    /** Takes a keyword with the words that belong to it. Returns whether a value comes next. */
    private boolean keywords(List<Piece> pieces) {
        Token keyword = take();
        if (keyword.kind() != Kind.WORD && keyword.kind() != Kind.SYMBOL) {
            throw keyword.mistake("an operator is missing before this.");
        }
        pieces.add(Piece.keyword(keyword));
        if (keyword.is("AS RETURNING")) {
            pieces.add(Piece.value(typeName()));
            return false;
        } else if (keyword.is("IS TO SIMILAR")) {
            // IS NOT NULL, IS DISTINCT FROM, FLOOR(x TO MONTH), SIMILAR TO.
            if (peek().is("NOT")) {
                pieces.add(Piece.keyword(take()));
            }
            Token word = take();
            pieces.add(Piece.keyword(word));
            return word.is("TO");
        }
        return true;
    }

    private boolean isPrefix() {
        Token after = tokens.get(next + 1);
        boolean usedAsValue = after.kind() == Kind.END || after.is(COMPARISONS + " IS ) ,");
        return peek().is(PREFIXES)
                && !peek().is("CASE")
                && !(usedAsValue && column(peek(), columns).isPresent());
    }

    private Piece sum() {
        Piece first = operand();
        if (!peek().is("+ - * / % ||")) {
            return first;
        }
        StringBuilder sum = new StringBuilder(first.sql());
        while (peek().is("+ - * / % ||")) {
            sum.append(' ').append(take().value()).append(' ').append(operand().sql());
        }
        return Piece.value(sum.toString());
    }

    private Piece operand() {
        StringBuilder signs = new StringBuilder();
        while (peek().is("+ -")) {
            signs.append(take().value()).append(' ');
        }
        Token token = take();
        Piece value =
                switch (token.kind()) {
                    case TEXT -> text(token);
                    case NUMBER -> Piece.value(token.value());
                    case WORD, QUOTED_NAME -> named(token);
                    case SYMBOL, END -> {
                        if (!token.is("(")) {
                            throw token.mistake("a value is missing here.");
                        }
                        List<Piece> members = upTo(")");
                        yield new Piece(
                                "(" + sql(members) + ")",
                                members.size() == 1 ? members.get(0).literal() : null,
                                null,
                                members);
                    }
                };
        return signs.isEmpty() ? value : Piece.value(signs + value.sql());
    }

    /** Texts that follow each other are one. */
    private Piece text(Token first) {
        StringBuilder text = new StringBuilder(first.value());
        while (peek().kind() == Kind.TEXT) {
            text.append(take().value());
        }
        return new Piece(
                ConditionLiterals.text(text.toString()),
                new Token(Kind.TEXT, text.toString(), first.position()),
                null,
                List.of());
    }

    private Piece named(Token name) {
        if (name.is("DATE TIMESTAMP") && peek().kind() == Kind.TEXT) {
            return Piece.value(
                    ConditionLiterals.as(
                            name.is("DATE") ? new DateType() : new TimestampType(), take()));
        } else if (name.is("INTERVAL")
                && (peek().kind() == Kind.TEXT || peek().kind() == Kind.NUMBER || peek().is("-"))) {
            return interval();
        } else if (name.kind() == Kind.WORD && peek().kind() == Kind.TEXT && !name.is("CASE")) {
            return Piece.value(
                    name.value()
                            + (name.is("TIME") ? " " : "")
                            + ConditionLiterals.text(take().value()));
        } else if (name.is("CASE") && !peek().is(COMPARISONS + " IS IN LIKE ) ,")) {
            return Piece.value("CASE " + sql(upTo("END")) + " END");
        } else if (name.kind() == Kind.WORD && peek().is("(")) {
            return Piece.value(withMembers(call(name), null));
        }
        Optional<RowType.RowField> column = column(name, columns);
        if (column.isEmpty() && name.is(CLOCK_WORDS)) {
            return Piece.value(ConditionLiterals.ofClock(name, now));
        }
        return Piece.value(
                withMembers(
                        spelled(name, column), column.map(RowType.RowField::getType).orElse(null)));
    }

    private String call(Token function) {
        take();
        if (function.is(CLOCK_WORDS)
                || (function.is("NOW CURRENT_ROW_TIMESTAMP UNIX_TIMESTAMP") && peek().is(")"))) {
            upTo(")");
            return ConditionLiterals.ofClock(function, now);
        }
        boolean takesUnit =
                function.is("EXTRACT TIMESTAMPADD TIMESTAMPDIFF") && peek().kind() == Kind.WORD;
        String unit = takesUnit ? take().value() + " " + take().value() + " " : "";
        List<Piece> arguments = upTo(")");
        Token literal = arguments.isEmpty() ? null : arguments.get(0).literal();
        if (literal != null && arguments.size() == 1 && function.is("DATE TO_DATE")) {
            return ConditionLiterals.as(new DateType(), literal);
        } else if (literal != null
                && arguments.size() == 1
                && function.is("TIMESTAMP TO_TIMESTAMP")) {
            return ConditionLiterals.as(new TimestampType(), literal);
        } else if (literal != null && arguments.size() == 3 && function.is("CAST")) {
            String type = arguments.get(2).sql();
            LogicalType target = typeOf.apply("CAST(NULL AS %s)".formatted(type));
            return "CAST(%s AS %s)".formatted(ConditionLiterals.as(target, literal), type);
        }
        return function.value() + "(" + unit + sql(arguments) + ")";
    }

    private Piece interval() {
        String sign = peek().is("-") ? take().value() : "";
        Token amount = take();
        String[] countAndUnit = amount.value().strip().split("\\s+(?=[A-Za-z]+$)");
        String unit =
                (countAndUnit.length > 1 ? countAndUnit[1] : take().value())
                        .toUpperCase(Locale.ROOT)
                        .replaceFirst("S$", "");
        if (!List.of(TIME_UNITS.split(" ")).contains(unit)) {
            throw amount.mistake("this interval needs a unit, as in INTERVAL 7 DAYS.");
        }
        // Flink wants to be told of more than two digits.
        String digits =
                countAndUnit[0].matches("-?\\d{3,}")
                        ? "(" + countAndUnit[0].replace("-", "").length() + ")"
                        : "";
        if (peek().is("(")) {
            take();
            digits = "(" + sql(upTo(")")) + ")";
        }
        String count = ConditionLiterals.text(sign + countAndUnit[0]);
        String toUnit = peek().is("TO") ? " %s %s".formatted(take().value(), take().value()) : "";
        return Piece.value("INTERVAL %s %s%s%s".formatted(count, unit, digits, toUnit));
    }

    /** Follows {@code .field} and {@code [index]} into groups and lists. */
    private String withMembers(String value, @Nullable LogicalType valueType) {
        StringBuilder sql = new StringBuilder(value);
        LogicalType type = valueType;
        while (peek().is(". [")) {
            if (take().is("[")) {
                sql.append('[').append(sql(upTo("]"))).append(']');
                type = type instanceof ArrayType list ? list.getElementType() : null;
            } else {
                Token name = take();
                Optional<RowType.RowField> field =
                        type instanceof RowType group ? column(name, group) : Optional.empty();
                sql.append('.').append(spelled(name, field));
                type = field.map(RowType.RowField::getType).orElse(null);
            }
        }
        return sql.toString();
    }

    /** All up to the bracket that closes a cast. */
    private String typeName() {
        StringJoiner name = new StringJoiner(" ");
        for (int open = 0; peek().kind() != Kind.END && (open > 0 || !peek().is(")")); ) {
            Token token = take();
            open += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            name.add(
                    token.kind() == Kind.TEXT
                            ? ConditionLiterals.text(token.value())
                            : spelled(token, Optional.empty()));
        }
        return name.toString();
    }

    private List<Piece> upTo(String closer) {
        Token opener = tokens.get(next - 1);
        List<Piece> pieces = sequence();
        if (!take().is(closer)) {
            throw opener.mistake("this has no closing " + closer + ".");
        }
        return pieces;
    }

    /**
     * Gives the texts in comparisons, lists and ranges the type of the value that they are compared
     * with.
     */
    private void typeLiterals(List<Piece> pieces) {
        for (int at = 1; at + 1 < pieces.size(); at++) {
            Piece operator = pieces.get(at);
            int left = pieces.get(at - 1).is("NOT") && at > 1 ? at - 2 : at - 1;
            if (operator.is(COMPARISONS + " BETWEEN")) {
                pieces.set(at + 1, typedLike(pieces.get(left), pieces.get(at + 1)));
                pieces.set(left, typedLike(pieces.get(at + 1), pieces.get(left)));
            }
            if (operator.is("BETWEEN") && at + 3 < pieces.size()) {
                pieces.set(at + 3, typedLike(pieces.get(left), pieces.get(at + 3)));
            } else if (operator.is("IN") && !pieces.get(at + 1).members().isEmpty()) {
                pieces.set(
                        at + 1,
                        Piece.value(
                                "("
                                        + sql(
                                                pieces.get(at + 1).members().stream()
                                                        .map(
                                                                member ->
                                                                        typedLike(
                                                                                pieces.get(left),
                                                                                member))
                                                        .toList())
                                        + ")"));
            }
        }
    }

    private Piece typedLike(Piece other, Piece piece) {
        boolean hasType =
                other.literal() == null
                        && other.keyword() == null
                        && !other.sql().equalsIgnoreCase("NULL");
        return piece.literal() != null && hasType
                ? Piece.value(ConditionLiterals.as(typeOf.apply(other.sql()), piece.literal()))
                : piece;
    }

    /** An exact match wins over one in another letter case. */
    private static Optional<RowType.RowField> column(Token name, RowType among) {
        return among.getFields().stream()
                .filter(field -> field.getName().equalsIgnoreCase(name.value()))
                .min(Comparator.comparing(field -> !field.getName().equals(name.value())));
    }

    private static String spelled(Token name, Optional<RowType.RowField> column) {
        String text = column.map(RowType.RowField::getName).orElse(name.value());
        return column.isPresent() || name.kind() == Kind.QUOTED_NAME
                ? "`" + text.replace("`", "``") + "`"
                : text;
    }

    private static String sql(List<Piece> pieces) {
        return pieces.stream().map(Piece::sql).collect(joining(" "));
    }

    private Token peek() {
        return tokens.get(next);
    }

    private Token take() {
        Token token = peek();
        next = Math.min(next + 1, tokens.size() - 1);
        return token;
    }
}
