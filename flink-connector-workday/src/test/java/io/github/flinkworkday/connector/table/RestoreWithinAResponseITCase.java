package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** A checkpoint holds part of a response, whose rows come in another order when asked again. */
class RestoreWithinAResponseITCase {
    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "1 h");
    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path folder;

    private final GatedSink sink = new GatedSink(job);

    @BeforeEach
    void fillTwoWindows() {
        journal.add("first", "03-01", 0).add("last", "03-07", 0).report.enable(Quirk.SHUFFLED_ROWS);
        GatedSink.addWideRows(journal, 1000, "03-09");
    }

    @Test
    void aFailoverLosesNoRow() throws Exception {
        // A table that polls would stop, since this job has no interval of checkpoints.
        journal.set("scan.poll-interval", null);
        sink.start(
                journal,
                folder,
                "restart-strategy.type",
                "fixed-delay",
                "restart-strategy.fixed-delay.delay",
                "1 ms");

        checkpointAndFailWithinTheSecondWindow();

        assertOnlyThatWindowIsReadAgain();
    }

    @Test
    void aNewJobFromTheCheckpointLosesNoRow() throws Exception {
        sink.start(journal, folder);
        String checkpoint = checkpointAndFailWithinTheSecondWindow();
        assertThatThrownBy(() -> job.client().getJobExecutionResult().get())
                .hasStackTraceContaining("The sink fails");

        sink.start(journal, folder, PollingITCase.RESTORE, checkpoint);

        assertOnlyThatWindowIsReadAgain();
    }

    private String checkpointAndFailWithinTheSecondWindow() throws Exception {
        sink.admit(300);
        String checkpoint = sink.checkpoint();
        sink.admit(100);
        sink.failAndOpen();
        return checkpoint;
    }

    private void assertOnlyThatWindowIsReadAgain() {
        job.awaitThat(() -> assertThat(job.table().size()).isEqualTo(journal.report.rowCount()));
        assertThat(job.table().stream().map(row -> row.substring(0, row.lastIndexOf(' '))))
                .containsExactlyElementsOf(journal.expected());
        assertThat(journal.windows())
                .containsExactly("03-01..03-07", "03-08..03-10", "03-08..03-10");
    }
}
