package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A checkpoint overtakes the changes that wait for a slow sink, and the report is edited before the
 * job is restored.
 */
@Tag("thorough")
class UnalignedCheckpointITCase {
    private static final int ROWS = 1000;

    @RegisterExtension
    final Journal journal = new Journal().asSnapshot().set("scan.poll-interval", "1 h");

    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path folder;

    @Test
    void theSinkEndsEqualToItsFilterAtAnotherParallelism() throws Exception {
        GatedSink.addWideRows(journal, ROWS, "03-09");
        GatedSink sink = new GatedSink(job);
        start(2);
        job.awaitThat(() -> assertThat(job.log.lines("(snapshot)")).isNotEmpty());
        String checkpoint = "";
        while (job.table().size() < ROWS / 10) {
            checkpoint = sink.checkpointWhileRowsTrickle();
        }

        job.cancel();
        sink.open();

        journal.report.updateWhere(
                row -> row.get("ID", String.class).endsWith("7"), row -> row.with("Amount", -1));
        journal.report.deleteWhere(row -> row.get("ID", String.class).endsWith("3"));
        start(3, PollingITCase.RESTORE, checkpoint);

        List<String> expected =
                journal.expected().stream().filter(row -> !row.endsWith("-1")).toList();
        job.awaitThat(
                () -> {
                    job.checkpoint();
                    assertThat(
                                    job.table().stream()
                                            .map(row -> row.substring(0, row.lastIndexOf(' '))))
                            .containsExactlyElementsOf(expected);
                });
    }

    private void start(int parallelism, String... more) throws Exception {
        Stream<String> settings =
                Stream.of(
                        "execution.checkpointing.interval", "365 d",
                        "execution.checkpointing.unaligned.enabled", "true",
                        "execution.checkpointing.dir", folder.toUri().toString(),
                        "execution.checkpointing.externalized-checkpoint-retention",
                                "RETAIN_ON_CANCELLATION");
        job.start(
                journal.ddl(Journal.KEYED + ", Memo STRING"),
                "SELECT * FROM journal WHERE Amount >= 0",
                parallelism,
                Stream.concat(settings, Stream.of(more)).toArray(String[]::new));
    }
}
