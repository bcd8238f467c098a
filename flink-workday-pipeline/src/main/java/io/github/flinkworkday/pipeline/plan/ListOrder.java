package io.github.flinkworkday.pipeline.plan;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The order of a list of periods, which decides those that are read again. */
final class ListOrder {
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    /** With one number, or with a year before all others. */
    private static final Pattern COUNTS_UP = Pattern.compile("(?s)\\D*(\\d+\\D*|\\d{4}\\D.*)");

    private static final int WIDEST_NUMBER = 20;

    private ListOrder() {}

    /** The rows in order, with the numbers within texts compared as numbers: P9 before P12. */
    static List<List<Object>> sorted(List<List<Object>> rows) {
        return rows.stream().sorted(ListOrder::compare).toList();
    }

    /**
     * Whether the values of each column differ only in numbers that count up, unlike Jan and Feb.
     */
    static boolean isEvident(List<List<String>> rows) {
        return IntStream.range(0, rows.get(0).size()).allMatch(column -> countsUp(rows, column));
    }

    private static boolean countsUp(List<List<String>> rows, int column) {
        List<String> values = rows.stream().map(row -> row.get(column)).distinct().toList();
        return values.size() == 1
                || (values.stream().allMatch(COUNTS_UP.asMatchPredicate())
                        && values.stream()
                                        .map(value -> DIGITS.matcher(value).replaceAll("0"))
                                        .distinct()
                                        .count()
                                == 1);
    }

    private static int compare(List<Object> one, List<Object> other) {
        Comparator<Object> order = Comparator.nullsFirst(ListOrder::compareValues);
        return Arrays.compare(one.toArray(), other.toArray(), order);
    }

    @SuppressWarnings("unchecked") // Both come from one column, which is not nested.
    private static int compareValues(Object one, Object other) {
        return one instanceof Comparable && !(one instanceof String)
                ? ((Comparable<Object>) one).compareTo(other)
                : padded(one.toString()).compareTo(padded(other.toString()));
    }

    private static String padded(String text) {
        return DIGITS.matcher(text)
                .replaceAll(
                        number ->
                                "0".repeat(Math.max(0, WIDEST_NUMBER - number.group().length()))
                                        + number.group());
    }
}
