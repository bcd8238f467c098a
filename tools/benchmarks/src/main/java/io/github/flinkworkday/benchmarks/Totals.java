package io.github.flinkworkday.benchmarks;

import io.github.flinkworkday.simulator.SampleReport;

import java.math.BigDecimal;
import java.util.stream.LongStream;

/**
 * Sums over rows of the payroll journal, which change if a row is lost, is doubled, or has the
 * amount of another.
 */
public record Totals(long rows, long keys, long weightedCents) {
    public static final Totals NONE = new Totals(0, 0, 0);

    /** The same sums in SQL, over a table that is to be named after FROM. */
    public static final String QUERY =
            """
            SELECT count(*), sum(n), sum((n %% 1000 + 1) * CAST("Amount" * 100 AS BIGINT))
            FROM (SELECT CAST(substr("Journal_ID", 2) AS BIGINT) AS n, "Amount" FROM %s) AS numbered
            """;

    /** What a journal of so many rows holds, worked out without HTTP or the connector. */
    public static Totals ofJournal(long rows) {
        SampleReport journal = SampleReport.payrollJournal();
        return LongStream.rangeClosed(1, rows)
                .mapToObj(number -> journal.row(number, Samples.LAST_DAY))
                .map(
                        row ->
                                of(
                                        row.get("Journal_ID", String.class),
                                        row.get("Amount", BigDecimal.class)))
                .reduce(NONE, Totals::plus);
    }

    public static Totals of(String journalId, BigDecimal amount) {
        long number = Long.parseLong(journalId.substring(1));
        return new Totals(
                1, number, (number % 1000 + 1) * amount.movePointRight(2).longValueExact());
    }

    public Totals plus(Totals other) {
        return new Totals(
                rows + other.rows, keys + other.keys, weightedCents + other.weightedCents);
    }
}
