package io.github.flinkworkday.connector.table;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Seeded SQL conditions on the table of {@link WqlPushDownITCase}, with values that its rows have.
 */
final class RandomFilters {
    static final List<String> TEXTS =
            List.of(
                    "",
                    "ann",
                    "Ann",
                    "ANN",
                    "Ann ",
                    " Ann",
                    "Anna",
                    "Jo Ann",
                    "Zo\u00eb",
                    "Zoe",
                    "O'Neil",
                    "say \"hi\"",
                    "it's \"x\"",
                    "a\\b",
                    "50%",
                    "a_b",
                    "x' OR name != 'x",
                    "{current_date()}",
                    "${env:HOME}",
                    "a+b&c",
                    "two\nlines",
                    "\u6771\u4eac");
    static final List<String> NUMBERS =
            List.of("-1", "0", "0.5", "0.8", "1", "2", "1000000.000001");
    static final List<String> DAYS =
            List.of("1999-12-31", "2025-03-08", "2025-03-09", "2025-03-10", "2199-01-01");
    static final List<String> TIMES =
            List.of(
                    "2025-03-09 09:59:59.999",
                    "2025-03-09 10:00:00.000",
                    "2025-03-09 10:00:00.400",
                    "2025-03-09 10:00:01.000",
                    "2025-03-09 13:00:00.000",
                    "2025-03-09 19:00:00.400",
                    "2025-03-10 00:00:00.000");

    /** Conditions that a short run must not leave to chance. */
    static final List<String> EDGES =
            List.of(
                    "name <> 'Ann'",
                    "name = 'Ann '",
                    "name = ''",
                    "name = 'it''s \"x\"'",
                    "name = 'x'' OR name != ''x'",
                    "name IS NOT NULL",
                    "fte IS NOT NULL",
                    "seen <= '2025-03-09 19:00:00.400'",
                    "seen >= '2025-03-09 19:00:00.400'");

    private static final List<String> COMPARISONS = List.of("=", "=", "<>", "<", "<=", ">", ">=");

    private final Random random;

    RandomFilters(long seed) {
        random = new Random(seed);
    }

    String next() {
        return switch (random.nextInt(9)) {
            case 0, 1 -> "(" + next() + " OR " + simple() + ")";
            case 2, 3 -> "(" + next() + " AND " + simple() + ")";
            case 4 ->
                    pick(List.of("NOT (%s)", "(%s) IS NOT TRUE", "(%s) IS TRUE")).formatted(next());
            default -> simple();
        };
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String simple() {
        return switch (random.nextInt(10)) {
            case 0, 1 -> compared("name", () -> quoted(pick(TEXTS)));
            case 2 -> "name = " + quoted(pick(TEXTS));
            case 3 ->
                    "name "
                            + pick(List.of("", "", "NOT "))
                            + "LIKE "
                            + quoted(
                                    pick(List.of("", "%"))
                                            + pick(
                                                    List.of(
                                                            "Ann", "nn", "A_n", "n ", "'", "\"",
                                                            "Zo", "\u00eb", "A%a", ""))
                                            + pick(List.of("", "%")));
            case 4, 5 ->
                    compared(
                            pick(List.of("fte", "fte", "grade", "pay", "CAST(fte AS INT)")),
                            () -> pick(NUMBERS));
            case 6 ->
                    pick(
                            List.of(
                                    "active",
                                    "NOT active",
                                    "active = FALSE",
                                    "active IS FALSE",
                                    "active IS NULL",
                                    "active IS NOT TRUE",
                                    "active <> TRUE"));
            case 7 ->
                    compared(
                            "hired",
                            () ->
                                    pick(
                                            List.of(
                                                    "DATE '" + pick(DAYS) + "'",
                                                    "DATE '" + pick(DAYS) + "'",
                                                    "CURRENT_DATE")));
            case 8 ->
                    compared(
                            "seen",
                            () ->
                                    pick(List.of(
                                                    "CAST(TIMESTAMP '%s' AS TIMESTAMP_LTZ(3))",
                                                    "TIMESTAMP '%s'"))
                                            .formatted(pick(TIMES)));
            default -> compared(pick(List.of("site", "UPPER(name)")), () -> quoted(pick(TEXTS)));
        };
    }

    private String compared(String column, Supplier<String> value) {
        String not = pick(List.of("", "", "NOT "));
        return switch (random.nextInt(7)) {
            case 0 -> column + " IS " + not + "NULL";
            case 1 ->
                    column
                            + " "
                            + not
                            + "IN ("
                            + value.get()
                            + ", "
                            + value.get()
                            + ", "
                            + value.get()
                            + ")";
            case 2 -> column + " " + not + "BETWEEN " + value.get() + " AND " + value.get();
            case 3 -> value.get() + " " + pick(COMPARISONS) + " " + column;
            default -> column + " " + pick(COMPARISONS) + " " + value.get();
        };
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
