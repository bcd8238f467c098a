package io.github.flinkworkday.pipeline.describe;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * Writes a report's names into SQL, YAML and comments so that they stay names, and steer no
 * terminal.
 */
final class Escapes {
    /** What would steer a terminal, end a line, or reverse the text around it. */
    private static final Pattern INVISIBLE =
            Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

    private Escapes() {}

    static String comments(String marker, List<String> notes) {
        return notes.stream()
                .map(note -> marker + escape(note, "\\u%04x") + "\n")
                .collect(joining());
    }

    static String identifier(String name) {
        return INVISIBLE.matcher(name).find() ? withUnicodeEscapes(name, "\"") : quoted(name, "`");
    }

    static String sqlText(String text) {
        return INVISIBLE.matcher(text).find() ? withUnicodeEscapes(text, "'") : quoted(text, "'");
    }

    static String yaml(String text) {
        if (text.matches("(?i)(?!null$)\\w([\\w. -]*\\w)?")) {
            return text;
        }
        return INVISIBLE.matcher(text).find()
                ? '"' + escape(text.replace("\\", "\\\\").replace("\"", "\\\""), "\\u%04x") + '"'
                : quoted(text, "'");
    }

    private static String withUnicodeEscapes(String text, String quote) {
        return "U&" + quoted(escape(text.replace("\\", "\\\\"), "\\%04x"), quote);
    }

    private static String quoted(String text, String quote) {
        return quote + text.replace(quote, quote + quote) + quote;
    }

    private static String escape(String text, String format) {
        return INVISIBLE
                .matcher(text)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        format.formatted((int) found.group().charAt(0))));
    }
}
