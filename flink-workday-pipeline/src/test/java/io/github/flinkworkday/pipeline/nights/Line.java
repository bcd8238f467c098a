package io.github.flinkworkday.pipeline.nights;

import java.time.LocalDate;

/**
 * One version of a journal line. Its number decides whose it is, and in which ledger.
 *
 * @param memo null while the file leaves that column out
 */
record Line(int number, LocalDate day, int amount, String memo) {
    /** The amount that the file's {@code row_filter} rejects. */
    static final int FILTERED_AMOUNT = 13;

    static final int PEOPLE = 41;

    String id() {
        return "L" + number;
    }

    String person() {
        return "P" + number % PEOPLE;
    }

    String ledger() {
        return number % 13 == 7 ? "Budget" : "Actuals";
    }

    Line withoutMemo() {
        return new Line(number, day, amount, null);
    }
}
