package io.github.flinkworkday.pipeline.filter;

import org.apache.flink.annotation.Internal;

import org.apache.commons.text.StringEscapeUtils;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a condition into the tokens of Databricks SQL, and reads its literals. */
@Internal
public final class ConditionTokens {
    enum Kind {
        WORD,
        QUOTED_NAME,
        TEXT,
        NUMBER,
        SYMBOL,
        END
    }

    /**
     * @param value without quotes and escapes
     * @param position counted from 1
     */
    record Token(Kind kind, String value, int position) {
        /**
         * Whether this is one of the keywords or symbols, which are given in upper case with spaces
         * between.
         */
        boolean is(String choices) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL)
                    && List.of(choices.split(" ")).contains(value.toUpperCase(Locale.ROOT));
        }

        Mistake mistake(String problem) {
            return new Mistake(position, problem);
        }
    }

    /** Something in the condition that neither dialect accepts. */
    @Internal
    public static final class Mistake extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Mistake(int position, String problem) {
            super("at position " + position + ": " + problem);
        }
    }

    private static final Pattern TOKEN =
            Pattern.compile(
                    """
        (?xs) (?<blank> [\\s\\h]++ | --[^\\n]*+ | /\\*.*?\\*/ )
        | (?<raw> [rR] (?: '[^']*+' | "[^"]*+" ) | (?<= (?i:escape) \\s{0,9} ) '\\\\'(?!') )
        | (?<text> '(?: [^'\\\\]++ | \\\\. | '' )*+' | "(?: [^"\\\\]++ | \\\\. | "" )*+" )
        | (?<name> `(?: [^`]++ | `` )*+` )
        | (?<number> (?: \\d++\\.?\\d*+ | \\.\\d++ ) (?: [eE][+-]?\\d++ )? ) (?i: BD | [LSYDF] )? (?!\\w)
        | (?<word> [\\p{L}_] [\\p{L}\\p{N}_$]*+ )
        | (?<symbol> <=> | [<>!=]= | <> | \\|\\| | => | [-+*/%=<>!(),.\\[\\]] )""");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|[\\\\'\"nrt])");

    private ConditionTokens() {}

    /** The tokens, with an {@link Kind#END} after the last. */
    static List<Token> of(String condition) {
        List<Token> tokens = new ArrayList<>();
        Matcher token = TOKEN.matcher(condition).useTransparentBounds(true);
        for (int at = 0; at < condition.length(); at = token.end()) {
            if (!token.region(at, condition.length()).lookingAt()) {
                throw new Mistake(
                        at + 1,
                        "'\"`".indexOf(condition.charAt(at)) >= 0
                                ? "this quote is never closed."
                                : "this is no name, literal or operator.");
            }
            if (token.group("blank") == null) {
                tokens.add(read(token, at + 1));
            }
        }
        tokens.add(new Token(Kind.END, "", condition.length() + 1));
        return tokens;
    }

    private static Token read(Matcher token, int position) {
        String typed = token.group();
        if (token.group("raw") != null) {
            return new Token(
                    Kind.TEXT,
                    typed.substring(typed.startsWith("'") ? 1 : 2, typed.length() - 1),
                    position);
        } else if (token.group("text") != null) {
            return new Token(Kind.TEXT, unescape(typed), position);
        } else if (token.group("name") != null) {
            return new Token(
                    Kind.QUOTED_NAME,
                    typed.substring(1, typed.length() - 1).replace("``", "`"),
                    position);
        } else if (token.group("number") != null) {
            return new Token(Kind.NUMBER, token.group("number"), position);
        }
        return new Token(token.group("word") != null ? Kind.WORD : Kind.SYMBOL, typed, position);
    }

    /** A backslash before any other character stays, as a regular expression needs it. */
    private static String unescape(String quoted) {
        String quote = quoted.substring(0, 1);
        return Pattern.compile(ESCAPE + "|" + quote + quote)
                .matcher(quoted.substring(1, quoted.length() - 1))
                .replaceAll(
                        escape ->
                                Matcher.quoteReplacement(
                                        escape.group(1) == null
                                                ? quote
                                                : StringEscapeUtils.unescapeJava(escape.group())));
    }
}
