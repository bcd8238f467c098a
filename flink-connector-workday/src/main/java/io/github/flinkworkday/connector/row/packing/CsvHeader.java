package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.SeparateFields;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Matches a CSV header with the columns. Unlike a row of JSON, it shows all fields at once, and may
 * give their labels in place of their aliases.
 */
final class CsvHeader {
    /** What Workday turns into an underscore when it makes an alias of a label. */
    private static final Pattern NOT_IN_ALIAS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_.-]");

    private CsvHeader() {}

    /**
     * The column of each name that has one.
     *
     * @throws WorkdayException if a label may be meant for a column that it does not resemble
     */
    static Map<String, String> match(
            List<String> header, RowLayout layout, SeparateFields separate) {
        Set<String> declared = new LinkedHashSet<>(layout.fieldColumns().getFieldNames());
        declared.addAll(layout.skipped);
        Map<String, String> columns = new HashMap<>();
        header.stream().filter(declared::contains).forEach(name -> columns.put(name, name));
        Map<String, List<String>> unfilled =
                byAlias(declared.stream().filter(name -> !columns.containsKey(name)));
        Stream<String> unmatched =
                header.stream()
                        .filter(name -> isLabel(name) || !declared.contains(name))
                        .filter(name -> !separate.contains(name));
        for (Map.Entry<String, List<String>> alias : byAlias(unmatched).entrySet()) {
            List<String> candidates = unfilled.getOrDefault(alias.getKey(), List.of());
            if (alias.getValue().size() == 1 && candidates.size() == 1) {
                columns.put(alias.getValue().get(0), candidates.get(0));
            }
        }
        refuseUnknownLabels(header, layout.fieldColumns().getFieldNames(), columns);
        return columns;
    }

    private static void refuseUnknownLabels(
            List<String> header, List<String> wanted, Map<String, String> columns) {
        // With no match at all, the first line may be a row, which must not be quoted.
        if (columns.isEmpty()
                || header.stream().noneMatch(CsvHeader::isLabel)
                || columns.values().stream().anyMatch(CsvHeader::isLabel)) {
            return;
        }
        List<String> strays = new ArrayList<>(header);
        columns.keySet().forEach(strays::remove);
        List<String> unfilled = new ArrayList<>(wanted);
        unfilled.removeAll(columns.values());
        if (!strays.isEmpty() && !unfilled.isEmpty()) {
            throw Errors.data(
                            "The CSV header has labels in place of aliases. None fits the columns %s, and no column fits %s.",
                            unfilled,
                            strays.stream().map(Errors::quote).collect(Collectors.toList()))
                    .withRemedy(Remedy.USE_JSON_OR_MATCH_HEADER);
        }
    }

    private static boolean isLabel(String name) {
        return NOT_IN_ALIAS.matcher(name.strip()).find();
    }

    private static Map<String, List<String>> byAlias(Stream<String> names) {
        return names.collect(Collectors.groupingBy(CsvHeader::aliasOf));
    }

    private static String aliasOf(String name) {
        return NOT_IN_ALIAS.matcher(name.strip()).replaceAll("_").toLowerCase(Locale.ROOT);
    }
}
