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
 * Compares the live heap of a night, as sampled at each request and at its end, over one year of
 * rows and over five.
 */
@Tag("manual")
class SweepMemoryITCase extends PipelineTestBase {
    private static final int ROWS_A_DAY = 300;

    @Test
    void aNightNeedsNoMoreHeapForMoreYears() {
        long ofOneYear = heapOfANight(1);
        long ofFiveYears = heapOfANight(5);

        System.out.printf(
                "Live heap of a night: %d MB with 1 year, %d MB with 5%n",
                ofOneYear >> 20, ofFiveYears >> 20);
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
        return Math.max(most.get(), liveHeap());
    }

    private static long liveHeap() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
