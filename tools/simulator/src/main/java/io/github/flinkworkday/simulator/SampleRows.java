package io.github.flinkworkday.simulator;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The columns of a ready-made report, and its row for any number. */
abstract class SampleRows {
    private static final String[] ZEROS = pool(8, "0"::repeat).toArray(String[]::new);

    static final String LAST_CHANGED = "Last_Changed";
    static final List<Instance> COMPANIES = instances("Company", 4);
    static final List<Instance> COST_CENTERS = instances("Cost Center", 40);

    private final long seed;

    SampleRows(long seed) {
        this.seed = mix(seed);
    }

    abstract String keyColumn();

    abstract String dateColumn();

    abstract List<Column> columns();

    abstract ReportRow row(long number, LocalDate day, Instant changed);

    /** Keys ascend as text only while their eight digits last. */
    final String[] ascendingColumns(long rows) {
        return rows < 100_000_000
                ? new String[] {dateColumn(), LAST_CHANGED, keyColumn()}
                : new String[] {dateColumn(), LAST_CHANGED};
    }

    final Report.Builder define(String name) {
        return Report.named(name)
                .columns(columns().toArray(Column[]::new))
                .key(keyColumn())
                .prompts(
                        Prompt.dateFrom("Date_Start", dateColumn()),
                        Prompt.dateTo("Date_End", dateColumn()),
                        Prompt.momentFrom("Changed_From", LAST_CHANGED),
                        Prompt.momentTo("Changed_To", LAST_CHANGED),
                        Prompt.instance("Company", "Company"));
    }

    /** A number below {@code bound} that depends only on the seed, the row and the field. */
    final int draw(long number, int field, int bound) {
        return (int) (((mix(seed + number * 256 + field) >>> 33) * bound) >>> 31);
    }

    final <T> T pick(long number, int field, List<T> choices) {
        return choices.get(draw(number, field, choices.size()));
    }

    static List<Instance> instances(String label, int count) {
        String idType = label.replace(' ', '_') + "_ID";
        return pool(
                count,
                i ->
                        Instance.of(label + " " + padded(i + 1, 2))
                                .withId(idType, label.charAt(0) + padded(i + 1, 2)));
    }

    static <T> List<T> pool(int count, IntFunction<T> value) {
        return IntStream.range(0, count).mapToObj(value).toList();
    }

    static String padded(long number, int width) {
        String digits = Long.toString(number);
        return ZEROS[Math.max(0, width - digits.length())].concat(digits);
    }

    // SplitMix64's output function.
    private static long mix(long value) {
        long bits = value * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }
}
