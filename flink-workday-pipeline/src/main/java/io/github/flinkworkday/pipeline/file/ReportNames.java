package io.github.flinkworkday.pipeline.file;

import org.apache.flink.annotation.Internal;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Names a table after its report. */
@Internal
public final class ReportNames {
    /** The schema of a table that is made from a URL alone. */
    public static final String DEFAULT_SCHEMA = "workday";

    /**
     * Before a capital that follows a small letter, or that begins a word after a digit or an
     * abbreviation.
     */
    private static final Pattern WORD_BREAK =
            Pattern.compile(
                    "(?<=\\p{Ll})(?=\\p{Lu})|(?<=[\\p{Lu}\\p{N}])(?=\\p{Lu}(?!s(?!\\p{Ll}))\\p{Ll})");

    private ReportNames() {}

    /** The last part of the URL's path, which is the report's name in Workday. */
    public static String of(String url) {
        String path = url.replaceFirst("(?s)[?#].*", "").replaceFirst("/+$", "");
        String name = path.substring(path.lastIndexOf('/') + 1);
        // A plus is a plus in a path, and a stray percent sign is taken as typed.
        return URLDecoder.decode(
                name.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    }

    /**
     * Lower-case words joined by underscores: {@code Cost-CenterIDs} becomes {@code
     * cost_center_ids}.
     */
    public static String snakeCase(String name) {
        String words =
                WORD_BREAK
                        .matcher(name)
                        .replaceAll("_")
                        .replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_")
                        .replaceAll("^_|_$", "");
        return words.isEmpty() ? "unnamed" : words.toLowerCase(Locale.ROOT);
    }
}
