package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;

import org.apache.flink.runtime.testutils.CommonTestUtils;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** Neither waiting for a response nor emitting one holds up Flink's checkpoints. */
class CheckpointsITCase {
    private static final String[] ON_DEMAND = {"execution.checkpointing.interval", "365 d"};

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
        job.awaitThat(
                () -> {
                    job.checkpoint();
                    assertThat(job.table()).isEqualTo(journal.expected());
                });
        assertThat(journal.runs()).hasSize(1);
    }

    @Test
    void completeWhileALargeReportIsEmitted(@TempDir Path folder) throws Exception {
        int rows = 4 * GatedSink.ROWS_IN_FLIGHT;
        GatedSink.addWideRows(journal, rows, "03-09");
        GatedSink sink = new GatedSink(job);
        sink.start(journal, folder);
        sink.admit(1);

        for (int i = 0; i < 3; i++) {
            sink.checkpoint();
        }

        // A barrier never overtakes rows, so these checkpoints were taken within the response.
        assertThat(job.table().size()).isLessThan(rows);
        sink.open();
        job.awaitThat(() -> assertThat(job.table().size()).isEqualTo(rows));
        assertThat(journal.runs()).hasSize(1);
    }

    private void takeThreeCheckpoints() throws Exception {
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), job.client().getJobID(), false);
        for (int i = 0; i < 3; i++) {
            Cluster.get().triggerCheckpoint(job.client().getJobID()).get();
        }
    }
}
