package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Reads names as people type them in options and arguments. */
@Internal
public final class Identifiers {
    private Identifiers() {}

    /** The parts between separators, trimmed and without their quotes. None may be empty. */
    public static List<String> split(String text, char separator) {
        List<String> names = new ArrayList<>();
        for (String part : splitKeepingQuotes(text, String.valueOf(separator))) {
            if (part.isEmpty()) {
                throw invalid("'%s' is not a name: a part of it is empty.", text);
            }
            names.add(unquote(part));
        }
        return names;
    }

    /** The trimmed parts between those of the separators that stand outside quotes. */
    public static List<String> splitKeepingQuotes(String text, String separators) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        char open = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (open != 0) {
                open = c == open ? 0 : open;
            } else if ((c == '`' || c == '"') && text.indexOf(c, i + 1) > 0) {
                open = c;
            } else if (separators.indexOf(c) >= 0) {
                parts.add(text.substring(start, i).strip());
                start = i + 1;
            }
        }
        parts.add(text.substring(start).strip());
        return parts;
    }

    /** The name inside backticks or double quotes; any other text as it is. */
    public static String unquote(String part) {
        for (String mark : List.of("`", "\"")) {
            if (part.length() > 2 && part.startsWith(mark) && part.endsWith(mark)) {
                String inner = part.substring(1, part.length() - 1);
                if (!inner.replace(mark + mark, "").contains(mark)) {
                    return inner.replace(mark + mark, mark);
                }
            }
        }
        return part;
    }
}
