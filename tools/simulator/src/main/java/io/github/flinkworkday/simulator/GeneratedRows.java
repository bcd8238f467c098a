package io.github.flinkworkday.simulator;

import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** A range of rows that are computed from their index, and never held. */
record GeneratedRows(
        long from,
        long to,
        LongFunction<ReportRow> row,
        Set<String> ascendingColumns,
        Predicate<ReportRow> visible) {
    static final Predicate<ReportRow> ALL = row -> true;
    static final GeneratedRows NONE =
            new GeneratedRows(0, 0, index -> ReportRow.of(), Set.of(), ALL);

    GeneratedRows where(RowFilter filter) {
        if (filter.side() == RowFilter.Side.NEITHER
                || !ascendingColumns.contains(filter.column())) {
            return where(filter.accepts());
        }
        return filter.side() == RowFilter.Side.LOWER
                ? new GeneratedRows(first(filter.accepts()), to, row, ascendingColumns, visible)
                : new GeneratedRows(
                        from, first(filter.accepts().negate()), row, ascendingColumns, visible);
    }

    GeneratedRows where(Predicate<ReportRow> test) {
        return new GeneratedRows(from, to, row, ascendingColumns, visible.and(test));
    }

    long count() {
        return visible == ALL
                ? to - from
                : LongStream.range(from, to).mapToObj(row).filter(visible).count();
    }

    private long first(Predicate<ReportRow> test) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(row.apply(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
