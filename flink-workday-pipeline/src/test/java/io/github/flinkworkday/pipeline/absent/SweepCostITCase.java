package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;

/** Counts the rows that the tenant serves in a night, of five years of even rows. */
@Tag("thorough")
class SweepCostITCase extends PipelineTestBase {
    private static final int DAYS = 1826;
    private static final int ROWS_A_DAY = 120;

    @Test
    void aNightReadsAtMostSixPercentAndThirteenWithADeleteInEveryTier() {
        LocalDate first = clock.today().minusDays(DAYS - 1);
        for (int row = 0; row < DAYS * ROWS_A_DAY; row++) {
            journal.put(
                    ReportRow.of(
                            "Line_ID",
                            "L" + row,
                            "Posted",
                            first.plusDays(row / ROWS_A_DAY),
                            "Amount",
                            row));
        }
        incrementalWith(List.of(FROM_MARCH.replace("2026-03-01", first.toString()), UP_TO_TODAY));
        run();

        clock.advance(Duration.ofDays(1));
        assertThat(run().summaries(INSERTED, UPDATED, DELETED)).containsOnly("0 0 0");
        assertThat(shareServed("no delete")).isBetween(0.04, 0.06);

        // Each of these days is in the second night's share of its tier.
        Stream.of(100, DAYS - 72, DAYS - 10).forEach(day -> journal.delete("L" + day * ROWS_A_DAY));
        clock.advance(Duration.ofDays(1));
        assertThat(run().summaries(DELETED)).containsExactly("0", "3");
        assertThat(shareServed("a delete in each tier")).isBetween(0.06, 0.13);
    }

    private double shareServed(String night) {
        double share =
                reportRequests().stream().mapToLong(Request::rows).sum()
                        / (double) (DAYS * ROWS_A_DAY);
        System.out.printf(
                "A night with %s: %.1f%% of the rows, in %d requests%n",
                night, 100 * share, reportRequests().size());
        return share;
    }
}
