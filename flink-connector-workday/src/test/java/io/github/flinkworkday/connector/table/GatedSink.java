package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.testutils.CommonTestUtils;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Makes a job's sink take a row only against a permit. With rows so wide that few fit into Flink's
 * buffers, that holds the source at a known place within a response.
 */
final class GatedSink {
    /** More wide rows than the buffers of three exchanges hold. */
    static final int ROWS_IN_FLIGHT = 200;

    private static final String WIDE = "x".repeat(8192);

    private final PollingJob job;
    private final Semaphore permits = new Semaphore(0);
    private volatile boolean failing;
    private int admitted;
    private long checkpoints;

    GatedSink(PollingJob job) {
        this.job = job;
        job.failOnce(change -> awaitPermit());
    }

    static void addWideRows(Journal journal, int rows, String monthAndDay) {
        for (int i = 0; i < rows; i++) {
            journal.report.add(Journal.row("R" + i, monthAndDay, i).with("Memo", WIDE));
        }
    }

    /**
     * Starts a job that takes checkpoints only on demand, and keeps them in the folder. Without an
     * interval, no row waits for one.
     */
    void start(Journal journal, Path folder, String... settings) throws Exception {
        Stream<String> onDemand =
                Stream.of(
                        "execution.checkpointing.dir",
                        folder.toUri().toString(),
                        "execution.checkpointing.externalized-checkpoint-retention",
                        "RETAIN_ON_CANCELLATION");
        job.start(
                journal.ddl(Journal.KEYED + ", Memo STRING"),
                "SELECT * FROM journal",
                1,
                Stream.concat(onDemand, Arrays.stream(settings)).toArray(String[]::new));
    }

    /** Lets so many more rows into the table, and waits for them. */
    void admit(int rows) {
        admitted += rows;
        permits.release(rows);
        job.awaitThat(() -> assertThat(job.table().size()).isEqualTo(admitted));
    }

    /** Completes a checkpoint, which admits {@link #ROWS_IN_FLIGHT} rows, and gives its path. */
    String checkpoint() throws Exception {
        JobID id = job.client().getJobID();
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), id, false);
        CompletableFuture<String> path = Cluster.get().triggerCheckpoint(id);
        checkpoints++;
        // Once the source has sent its barrier, only the rows in flight are ahead of it.
        job.awaitThat(() -> assertThat(acknowledgements(id)).isPositive());
        admit(ROWS_IN_FLIGHT);
        job.awaitThat(() -> assertThat(path).isDone());
        return path.get();
    }

    /** Completes a checkpoint while admitting one row at a time, and gives its path. */
    String checkpointWhileRowsTrickle() throws Exception {
        JobID id = job.client().getJobID();
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), id, false);
        CompletableFuture<String> path = Cluster.get().triggerCheckpoint(id);
        job.awaitThat(
                () -> {
                    permits.release(permits.availablePermits() == 0 ? 1 : 0);
                    assertThat(path).isDone();
                });
        return path.get();
    }

    /** Throws on the next row, and takes all rows from then on. */
    void failAndOpen() {
        failing = true;
        permits.release();
    }

    void open() {
        permits.release(Integer.MAX_VALUE / 2);
    }

    private int acknowledgements(JobID id) throws Exception {
        AbstractCheckpointStats latest =
                Cluster.get()
                        .getExecutionGraph(id)
                        .get()
                        .getCheckpointStatsSnapshot()
                        .getHistory()
                        .getCheckpointById(checkpoints);
        return latest == null ? 0 : latest.getNumberOfAcknowledgedSubtasks();
    }

    private boolean awaitPermit() {
        try {
            permits.acquire();
            return failing;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Cancelled while waiting for a permit", e);
        }
    }
}
