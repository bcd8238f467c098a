package io.github.flinkworkday.e2e.support;

import java.util.List;

/** A table that a job fills with the journal: id, posted, amount and memo. */
public interface Sink {
    /** The statements that declare it to Flink. */
    String declaration();

    String name();

    List<String> rows(String... columns) throws Exception;

    default void awaitEqual(Payroll payroll, Job job, String... columns) {
        Wait.forIt(name() + " equal to the report")
                .failFast(job::failIfEnded)
                .untilAsserted(() -> Rows.assertEqual(rows(columns), payroll.expected(columns)));
    }
}
