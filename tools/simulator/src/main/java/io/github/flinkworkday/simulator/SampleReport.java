package io.github.flinkworkday.simulator;

import java.time.Instant;
import java.time.LocalDate;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A ready-made report of seeded, synthetic rows, spread evenly over a range of days. */
public final class SampleReport {
    private final LongFunction<SampleRows> rowsForSeed;
    private String name;
    private long seed = 1;
    private long rows = 1000;
    private LocalDate firstDay = LocalDate.of(2025, 1, 1);
    private LocalDate lastDay = LocalDate.of(2025, 2, 12);

    private SampleReport(String name, LongFunction<SampleRows> rowsForSeed) {
        this.name = name;
        this.rowsForSeed = rowsForSeed;
    }

    /**
     * {@code Payroll_Journal}: key {@code Journal_ID}; {@code Date_Start} and {@code Date_End}
     * filter {@code Journal_Date}.
     */
    public static SampleReport payrollJournal() {
        return new SampleReport("Payroll_Journal", PayrollRows::new);
    }

    /**
     * {@code Workers}: 60 columns, most of them empty; key {@code Employee_ID}; {@code Date_Start}
     * and {@code Date_End} filter {@code Effective_Date}.
     */
    public static SampleReport workers() {
        return new SampleReport("Workers", WorkerRows::new);
    }

    public SampleReport named(String name) {
        this.name = name;
        return this;
    }

    public SampleReport seed(long seed) {
        this.seed = seed;
        return this;
    }

    /** How many rows in all. Default 1,000. */
    public SampleReport rows(long rows) {
        if (rows < 0) {
            throw new IllegalArgumentException("The number of rows can't be " + rows + ".");
        }
        this.rows = rows;
        return this;
    }

    /** The first and the last day. Default 2025-01-01 and 2025-02-12. */
    public SampleReport between(LocalDate firstDay, LocalDate lastDay) {
        if (lastDay.isBefore(firstDay)) {
            throw new IllegalArgumentException(
                    "The last day, " + lastDay + ", is before the first, " + firstDay + ".");
        }
        this.firstDay = firstDay;
        this.lastDay = lastDay;
        return this;
    }

    /** A report that holds its rows in memory, where they can be edited. */
    public Report editable() {
        SampleRows sample = rowsForSeed.apply(seed);
        return sample.define(name)
                .rows(LongStream.range(0, rows).mapToObj(spread(sample)).toList())
                .build();
    }

    /** The same rows, computed for each response, so that any number fits in flat memory. */
    public Report generated() {
        SampleRows sample = rowsForSeed.apply(seed);
        return sample.define(name)
                .generatedRows(rows, spread(sample), sample.ascendingColumns(rows))
                .build();
    }

    /** A row to add to the report. Its key is made from the number; the report's own start at 1. */
    public ReportRow row(long number, LocalDate day) {
        return rowsForSeed
                .apply(seed)
                .row(number, day, day.atTime(12, 0).atZone(TypedValues.PACIFIC).toInstant());
    }

    private LongFunction<ReportRow> spread(SampleRows sample) {
        LocalDate[] days = firstDay.datesUntil(lastDay.plusDays(2)).toArray(LocalDate[]::new);
        long[] midnights =
                Stream.of(days)
                        .mapToLong(
                                day ->
                                        day.atStartOfDay(TypedValues.PACIFIC)
                                                .toInstant()
                                                .toEpochMilli())
                        .toArray();
        long count = rows;
        return index -> {
            long scaled = index * (days.length - 1);
            int day = (int) (scaled / count);
            long intoDay = (scaled % count) * (midnights[day + 1] - midnights[day]) / count;
            return sample.row(index + 1, days[day], Instant.ofEpochMilli(midnights[day] + intoDay));
        };
    }
}
