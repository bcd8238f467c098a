package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The fixed rule by which a name that a table can't have as it is becomes one that it can. */
record NameRule(PipelineTable table) {
    /** What every destination takes. */
    private static final int MOST_BYTES = 63;

    private static final Set<String> KEPT_BY_A_DESTINATION =
            Set.of(
                    "_loaded_at",
                    "rowid",
                    "file_row_number",
                    "tableoid",
                    "xmin",
                    "cmin",
                    "xmax",
                    "cmax",
                    "ctid");

    private static final Pattern NUMBERED = Pattern.compile("(?s).*_(\\d{1,6})");
    private static final Pattern STEERS_MERGES =
            Pattern.compile("(?i)_incremental_.*|_workday_(waiting|fetched_at|rejected)");

    /** Judged alike for every destination, so that one file gives the same columns in all. */
    boolean allowsColumn(String name) {
        Set<String> reserved = new HashSet<>(KEPT_BY_A_DESTINATION);
        if (table.options().softDeletes()) {
            reserved.add("_deleted_at");
        }
        if (table.report().table().history()) {
            reserved.addAll(List.of("__start_at", "__end_at"));
        }
        return fits(name)
                && !STEERS_MERGES.matcher(name).matches()
                && !reserved.contains(fold(name));
    }

    static boolean fits(String name) {
        return name.getBytes(UTF_8).length <= MOST_BYTES;
    }

    /** Most engines take names that differ in letter case alone for one. */
    static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The first of a name's variants that is acceptable. */
    static String firstVariant(String wanted, Predicate<String> acceptable) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> variant(wanted, number))
                .filter(acceptable)
                .findFirst()
                .orElseThrow();
    }

    static boolean isVariant(String name, String wanted) {
        Matcher numbered = NUMBERED.matcher(name);
        return name.equals(variant(wanted, 1))
                || (numbered.matches()
                        && name.equals(variant(wanted, Integer.parseInt(numbered.group(1)))));
    }

    /**
     * From 2 on, the number is appended. A name that is then too long is cut, and gets a checksum
     * of the whole.
     */
    private static String variant(String wanted, int number) {
        String name = wanted.replaceFirst("(?i)^_+(?=incremental_)", "");
        String suffix = number == 1 ? "" : "_" + number;
        byte[] bytes = name.getBytes(UTF_8);
        if (bytes.length + suffix.length() <= MOST_BYTES) {
            return name + suffix;
        }
        suffix = "_" + UUID.nameUUIDFromBytes(bytes).toString().substring(0, 6) + suffix;
        CharBuffer whole = CharBuffer.wrap(name);
        UTF_8.newEncoder().encode(whole, ByteBuffer.allocate(MOST_BYTES - suffix.length()), true);
        return name.substring(0, whole.position()) + suffix;
    }
}
