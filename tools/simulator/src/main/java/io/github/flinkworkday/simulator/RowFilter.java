package io.github.flinkworkday.simulator;

import java.util.function.Predicate;

/** A prompt with its value. A bound's side lets sorted rows be searched instead of scanned. */
record RowFilter(String column, Side side, Predicate<ReportRow> accepts) {
    enum Side {
        LOWER,
        UPPER,
        NEITHER
    }
}
