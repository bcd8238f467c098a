package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** Two companies each have a row A of the same day, and each company is a request. */
class OneKeyInTwoResponsesITCase {
    @RegisterExtension
    final Journal journal = new Journal().set("split.prompt", "Company", "split.values", "X;Y");

    @RegisterExtension final PollingJob job = new PollingJob();

    @Test
    void stopsABatchJobUnlessTheLastIsToWin() {
        addBoth();

        assertThat(errorOf(journal::selectAll))
                .hasMessageContainingAll("ID='A'", "on-duplicate-key");
        assertThat(journal.set("on-duplicate-key", "last").selectAll()).hasSize(1);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "10 ms")
    void stopsAStreamingJob(String pollInterval) throws Exception {
        addBoth();
        job.start(journal.set("scan.poll-interval", pollInterval), 2);

        assertThat(job.awaitError()).hasMessageContainingAll("ID='A'", "on-duplicate-key");
    }

    @Test
    void aRowThatChangesCompanyBetweenTheTwoRequestsStopsNoPollingJob() throws Exception {
        journal.report.add(row("A", "03-09", 1).with("Company", "X"));
        journal.tenant.beforeRequest(
                request -> {
                    if (!request.isSchema()
                            && request.parameter("Company").equals("Y")
                            && request.date("To").equals(Journal.day("03-10"))) {
                        journal.report.put(row("A", "03-09", 2).with("Company", "Y"));
                    }
                });
        job.start(
                journal.set("scan.poll-interval", "10 ms", "http.max-concurrent-requests", "1"), 1);

        job.awaitUpdates("increment");

        assertThat(job.takeChanges()).containsExactly("+A 03-09 1", "+A 03-09 2");
    }

    private void addBoth() {
        journal.report.add(
                row("A", "03-09", 1).with("Company", "X"),
                row("A", "03-09", 2).with("Company", "Y"));
    }
}
