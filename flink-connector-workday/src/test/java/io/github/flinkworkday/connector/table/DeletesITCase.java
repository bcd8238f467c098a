package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class DeletesITCase {
    @RegisterExtension
    final Journal journal =
            new Journal()
                    .set(
                            "scan.poll-interval",
                            "10 ms",
                            "deletes.sweep-interval",
                            "10 ms",
                            "deletes.sweep-range",
                            "all");

    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void aSweepDeletesWhatIsGoneAndFindsEditsBehindTheMark(String backend) throws Exception {
        job.start(
                journal.add("A", "03-02", 1)
                        .add("B", "03-03", 2)
                        .add("C", "03-09", 3)
                        .add("undated", null, 4),
                3,
                "state.backend.type",
                backend);
        job.awaitTable(journal.expected());
        job.takeChanges();

        journal.report.delete("A").delete("undated").update("B", "Amount", 20);

        job.awaitTable(journal.expected());
        assertThat(job.takeChanges())
                .containsExactlyInAnyOrder("-A 03-02 1", "-undated null 4", "+B 03-03 20");
        job.awaitTable(journal.add("A", "03-02", 1).expected());
    }

    @Test
    void aSweepLeavesAloneWhatItDoesNotCover() throws Exception {
        job.start(
                journal.add("purged", "03-02", 1)
                        .add("undated", null, 2)
                        .add("B", "03-07", 3)
                        .add("C", "03-09", 4)
                        .set("deletes.sweep-range", "4 d"),
                2);
        job.awaitTable(journal.expected());

        journal.report.delete("purged").delete("undated").delete("B");

        job.awaitTable(List.of("C 03-09 4", "purged 03-02 1", "undated null 2"));
        job.awaitUpdates("sweep");
        assertThat(job.table()).hasSize(3);
    }

    @Test
    void aRowMovedPastTheLagIsAliveButWaits() throws Exception {
        job.start(
                journal.add("A", "03-02", 1)
                        .add("B", "03-03", 2)
                        .set("cursor.end", "date_sub(current_date(), 2)"),
                2);
        job.awaitTable(journal.expected());
        job.takeChanges();

        journal.report.put(row("A", "03-09", 10));
        job.awaitUpdates("full sweep");
        assertThat(job.takeChanges()).isEmpty();
        DatedTableFactory.setToday(day("03-11"));

        job.awaitTable(journal.expected());
    }

    @Test
    void aPollingSnapshotIsAChangelog() throws Exception {
        job.start(
                journal.asSnapshot()
                        .set("deletes.sweep-interval", null, "deletes.sweep-range", null)
                        .add("A", "01-02", 1)
                        .add("B", "01-03", 2),
                2);
        job.awaitTable(journal.expected());
        job.takeChanges();

        journal.report.delete("A").put(row("B", "01-01", 3));

        job.awaitTable(journal.expected());
        assertThat(job.takeChanges()).containsExactlyInAnyOrder("-A 01-02 1", "+B 01-01 3");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 0})
    void aLostPermissionDeletesNothingAndSaysWhy(int visible) throws Exception {
        IntStream.range(0, 1000).forEach(i -> journal.add("R" + i, "03-0" + (1 + i % 9), i));
        List<String> all = journal.expected();
        job.start(journal.set("scan.window-size", "30 d"), 4, PollingITCase.RESTARTING);
        job.awaitTable(all);

        journal.report.hideRows(row -> row.get("Amount", BigDecimal.class).intValue() >= visible);

        assertThat(job.awaitError())
                .hasMessageContainingAll(
                        (1000 - visible) + " of the 1000 rows",
                        "nothing was deleted",
                        "permission",
                        "deletes.max-share");
        assertThat(job.table()).isEqualTo(all);
    }

    @Test
    void aRestoredJobCanDeleteEverythingOnceAllowedEvenAfterItsColumnsChanged() throws Exception {
        job.start(journal.add("A", "03-02", 1).add("B", "03-09", 2), 2);
        job.awaitUpdates("full sweep");
        String savepoint = job.stopWithSavepoint(folder);
        journal.report.clear();
        job.takeChanges();

        job.start(
                journal.set("deletes.max-share", "1").ddl("Memo STRING, " + Journal.KEYED),
                "SELECT ID, Memo, Amount FROM journal",
                2,
                PollingITCase.RESTORE,
                savepoint);

        job.awaitTable(List.of());
        assertThat(job.takeChanges()).containsExactlyInAnyOrder("-A null 1", "-B null 2");
    }

    @Test
    void aSweepThatIsCutShortCorrectsNothing() throws Exception {
        journal.add("A", "03-02", 1)
                .add("A", "03-06", 2)
                .add("B", "03-09", 3)
                .set("scan.window-size", "3 d", "http.max-concurrent-requests", "1");
        job.start(journal, 1);
        job.awaitUpdates("full sweep");
        journal.tenant
                .faults()
                .when(
                        request -> request.date("From").equals(day("03-04")),
                        Fault.stallBeforeHeaders())
                .awaitStalled(1);
        String midSweep = job.stopWithSavepoint(folder);
        job.takeChanges();

        journal.tenant.faults().clear().release();
        job.start(journal, 1, PollingITCase.RESTORE, midSweep);
        job.awaitUpdates("full sweep");

        assertThat(job.takeChanges()).containsOnly("+A 03-06 2", "+B 03-09 3");
    }

    @Test
    void aSweepThatFailsPartWayDeletesNothing() throws Exception {
        journal.add("A", "03-02", 1)
                .add("B", "03-08", 2)
                .add("C", "03-09", 3)
                .set("http.max-retries", "1");
        job.start(journal, 2);
        job.awaitUpdates("full sweep");

        journal.tenant
                .faults()
                .when(request -> request.date("To").equals(day("03-11")), Fault.dropConnection());
        journal.tenant.beforeRequest(
                request -> journal.report.deleteWhere(row -> row.get("ID").equals("A")));

        assertThat(job.awaitError().getKind()).isEqualTo(WorkdayException.Kind.UNAVAILABLE);
        assertThat(job.table()).hasSize(3);
    }
}
