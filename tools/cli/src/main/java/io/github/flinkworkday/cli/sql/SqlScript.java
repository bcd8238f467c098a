package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Cuts a script into statements at the semicolons outside of quotes, comments and statement sets.
 */
final class SqlScript {
    private static final Pattern OPENS_SET = Pattern.compile("(?i)\\bSTATEMENT\\s+SET\\s+BEGIN\\b");
    private static final Pattern CLOSES_SET = Pattern.compile("(?i);\\s*END\\s*\\z");

    /** A statement without its semicolon, and where in the script it starts, counted from 1. */
    record SqlStatement(String text, int line, int column) {}

    private final String name;
    private final String script;

    /** The script with comments blanked, and with the insides of quotes masked. */
    private final StringBuilder code;

    private int line = 1;
    private int linesCountedTo;

    private SqlScript(String name, String script) {
        this.name = name;
        this.script = script;
        this.code = new StringBuilder(script);
    }

    static List<SqlStatement> split(String name, String script) {
        SqlScript splitter = new SqlScript(name, script);
        splitter.mask();
        return splitter.statements();
    }

    private void mask() {
        int at = 0;
        while (at < script.length()) {
            char c = script.charAt(at);
            if (script.startsWith("--", at) || script.startsWith("//", at) && !follows(':', at)) {
                int end = script.indexOf('\n', at);
                at = fill(at, end < 0 ? script.length() : end, ' ');
            } else if (script.startsWith("/*", at)) {
                // A hint is a comment that belongs to its statement.
                at =
                        fill(
                                at,
                                after("*/", at, 2, "comment"),
                                script.startsWith("/*+", at) ? '?' : ' ');
            } else if (c == '\'' || c == '"' || c == '`') {
                // A doubled quote reads as two quoted texts in a row, which splits the same.
                at = fill(at, after(String.valueOf(c), at, 1, "quote (" + c + ")"), '?');
            } else if (Character.isSpaceChar(c)) {
                // Text copied from a web page has no-break spaces.
                at = fill(at, at + 1, ' ');
            } else {
                at++;
            }
        }
    }

    /** Tells the slashes of an unquoted {@code SET key=file:///path} from a comment. */
    private boolean follows(char c, int at) {
        int before = at - 1;
        while (before >= 0 && script.charAt(before) == '/') {
            before--;
        }
        return before >= 0 && script.charAt(before) == c;
    }

    private int after(String closer, int opening, int openerLength, String what) {
        int end = script.indexOf(closer, opening + openerLength);
        if (end < 0) {
            throw ExplainedException.wrongInput(
                    name + ", line " + lineAt(opening) + ": This " + what + " is never closed.");
        }
        return end + closer.length();
    }

    private int fill(int from, int to, char filler) {
        for (int i = from; i < to; i++) {
            if (filler != ' ' || script.charAt(i) != '\n') {
                code.setCharAt(i, filler);
            }
        }
        return to;
    }

    private List<SqlStatement> statements() {
        List<SqlStatement> statements = new ArrayList<>();
        int start = 0;
        while (start < code.length()) {
            if (code.charAt(start) == ';' || Character.isWhitespace(code.charAt(start))) {
                start++;
                continue;
            }
            int end = endOfStatement(start);
            int column = start - script.lastIndexOf('\n', start);
            statements.add(new SqlStatement(textOf(start, end), lineAt(start), column));
            start = end;
        }
        return statements;
    }

    private int endOfStatement(int start) {
        int end = nextSemicolon(start);
        if (OPENS_SET.matcher(code).region(start, end).find()) {
            int previous = start;
            while (!CLOSES_SET.matcher(code).region(previous, end).find()) {
                if (end == code.length()) {
                    throw ExplainedException.wrongInput(
                            name + ", line " + lineAt(start) + ": This statement set has no END.");
                }
                previous = end;
                end = nextSemicolon(end + 1);
            }
        }
        return end;
    }

    private int nextSemicolon(int from) {
        int at = code.indexOf(";", from);
        return at < 0 ? code.length() : at;
    }

    /** Comments stay blank, which keeps the parser's lines and columns true. */
    private String textOf(int start, int end) {
        StringBuilder text = new StringBuilder();
        for (int i = start; i < end; i++) {
            text.append(code.charAt(i) == '?' ? script.charAt(i) : code.charAt(i));
        }
        return text.toString().stripTrailing();
    }

    /** Positions must be asked for in rising order. */
    private int lineAt(int position) {
        for (; linesCountedTo < position; linesCountedTo++) {
            line += script.charAt(linesCountedTo) == '\n' ? 1 : 0;
        }
        return line;
    }
}
