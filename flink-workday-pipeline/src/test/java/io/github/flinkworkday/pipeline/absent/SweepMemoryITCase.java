package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.SampleReport;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.time.LocalDate;
import java.util.concurrent.atomic.AtomicLong;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Loads and sweeps one year of rows and five, and compares the live heap after each night. Run it
 * with a small heap, such as 128 MB. The peak is only printed: it follows the requests in flight.
 */
@Tag("manual")
class SweepMemoryITCase extends PipelineTestBase {
    private static final int ROWS_A_DAY = 300;

    @Test
    void aNightLeavesNoMoreHeapForMoreYears() {
        long ofOneYear = heapOfANight(1);
        long ofFiveYears = heapOfANight(5);

        assertThat(ofFiveYears).isLessThan(ofOneYear * 6 / 5);
    }

    private long heapOfANight(int years) {
        LocalDate first = clock.today().minusDays(365L * years - 1);
        String url =
                tenant.addReport(
                                SampleReport.payrollJournal()
                                        .named("Years_" + years)
                                        .rows(365 * years * ROWS_A_DAY)
                                        .between(first, clock.today())
                                        .generated())
                        .url();
        String prompts =
                (FROM_MARCH.replace("From", "Date_Start").replace("2026-03-01", first.toString())
                                + "\n"
                                + UP_TO_TODAY.replace("To:", "Date_End:"))
                        .indent(4);
        pipeline(
                report(
                        url,
                        "years_" + years,
                        "primary_keys: Journal_ID",
                        "sequence_by: Journal_Date",
                        "workday_report_parameters:\n  parameters:\n" + prompts));
        run();
        clock.advance(Duration.ofDays(1));
        AtomicLong most = new AtomicLong();
        tenant.beforeRequest(request -> most.accumulateAndGet(liveHeap(), Math::max));
        assertThat(run().text()).contains("sweep done");
        tenant.clearHooks();
        long left = liveHeap();
        System.out.printf(
                "Live heap with %d years: %d MB at most, %d MB afterwards%n",
                years, most.get() >> 20, left >> 20);
        return left;
    }

    private static long liveHeap() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
