package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;

import org.apache.flink.runtime.testutils.CommonTestUtils;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import static org.assertj.core.api.Assertions.assertThat;

/** Neither waiting for a response nor emitting one holds up Flink's checkpoints. */
class CheckpointsITCase {
    private static final String[] ON_DEMAND = {"execution.checkpointing.interval", "1 h"};

    @RegisterExtension
    final Journal journal = new Journal().asSnapshot().set("scan.poll-interval", "1 h");

    @RegisterExtension final PollingJob job = new PollingJob();

    static List<Fault> stalls() {
        return List.of(Fault.stallBeforeHeaders(), Fault.stallMidBody());
    }

    @ParameterizedTest
    @MethodSource("stalls")
    void completeWhileASlowReportIsAwaited(Fault stall) throws Exception {
        journal.add("A", "03-02", 1).add("B", "03-09", 2).tenant.faults().next(stall);
        job.start(journal, 2, ON_DEMAND);
        journal.tenant.faults().awaitStalled(1);

        takeThreeCheckpoints();

        assertThat(job.table()).isEmpty();
        journal.tenant.faults().release();
        job.awaitTable(journal.expected());
        assertThat(journal.tenant.requests()).hasSize(1);
    }

    @Test
    void completeWhileALargeReportIsEmitted() throws Exception {
        int rows = 200_000;
        Report large =
                journal.tenant
                        .gzip(false)
                        .addReport(SampleReport.payrollJournal().rows(rows).generated());
        // A sink that never fails, but is slow enough to hold the source back.
        job.failOnce(
                change -> {
                    LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(50));
                    return false;
                });
        String ddl =
                journal.set("url", large.url())
                        .ddl("Journal_ID STRING PRIMARY KEY NOT ENFORCED, Memo STRING");
        job.start(ddl, "SELECT Journal_ID AS ID, Memo FROM journal", 1, ON_DEMAND);
        job.awaitThat(() -> assertThat(job.table()).isNotEmpty());

        takeThreeCheckpoints();

        // A barrier never overtakes rows, so these checkpoints were taken within the response.
        assertThat(job.table()).hasSizeLessThan(rows);
    }

    private void takeThreeCheckpoints() throws Exception {
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), job.client().getJobID(), false);
        for (int i = 0; i < 3; i++) {
            Cluster.get().triggerCheckpoint(job.client().getJobID()).get();
        }
    }
}
