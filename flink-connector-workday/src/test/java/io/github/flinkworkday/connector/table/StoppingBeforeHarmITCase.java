package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/** A polling job that stops, and leaves the sink as it was. */
class StoppingBeforeHarmITCase {
    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "10 ms");
    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void aLostFieldEmptiesNothingUntilThatIsAllowed(String backend) throws Exception {
        IntStream.range(0, 60).forEach(i -> journal.add("R" + i, "03-09", i));
        job.start(journal, 3, "state.backend.type", backend);
        job.awaitTable(journal.expected());
        job.awaitTable(clearOneAmount());
        List<String> before = job.table();
        String savepoint = job.stopWithSavepoint(folder);

        journal.report.hideColumn("Amount");
        job.start(journal, 3, "state.backend.type", backend, PollingITCase.RESTORE, savepoint);
        assertThat(job.awaitError())
                .hasMessageContainingAll(
                        "Amount in 59 of the 59 rows", "permission", "'deletes.max-share'");
        assertThat(job.table()).isEqualTo(before);

        job.start(
                journal.set("deletes.max-share", "1"),
                3,
                "state.backend.type",
                backend,
                PollingITCase.RESTORE,
                savepoint);
        job.awaitThat(
                () -> assertThat(job.table()).hasSize(60).allMatch(row -> row.endsWith(" null")));
    }

    @Test
    void aRestartWithoutCheckpointsStopsRatherThanForgetADelete() throws Exception {
        journal.asSnapshot().add("A", "03-02", 1).add("B", "03-03", 2);
        job.start(
                journal,
                1,
                "restart-strategy.type",
                "fixed-delay",
                "restart-strategy.fixed-delay.delay",
                "1 ms");
        job.awaitTable(journal.expected());

        job.failOnce(change -> change.startsWith("-A"));
        journal.report.delete("A");

        assertThat(job.awaitError())
                .hasMessageContainingAll(
                        "restarted without checkpoints", "'execution.checkpointing.interval'");
    }

    private List<String> clearOneAmount() {
        journal.report.update("R0", "Amount", null);
        return journal.expected();
    }
}
