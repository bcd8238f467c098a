package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** A polling table that is given no option about deletes. */
class RollingSweepITCase {
    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "10 ms");
    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path folder;

    @Test
    void aSmallTableIsExactTheNextDay() throws Exception {
        journal.add("oldest", "03-01", 0)
                .add("edited", "03-02", 1)
                .add("gone", "03-03", 2)
                .add("back-dated", "03-08", 3)
                .add("ahead", "03-08", 4)
                .add("undated", null, 5)
                .add("last", "03-09", 6);
        job.start(journal, 2, PollingITCase.RESTARTING);
        job.awaitTable(journal.expected());
        job.awaitUpdates("increment");
        job.takeChanges();

        journal.report
                .update("edited", "Amount", 10)
                .delete("gone")
                .delete("undated")
                .update("back-dated", "Posted", day("03-02"))
                .update("ahead", "Posted", day("12-24"));
        DatedTableFactory.setToday(day("03-11"));

        job.awaitThat(() -> assertThat(job.table()).hasSize(5));
        job.awaitTable(
                List.of(
                        "ahead 03-08 4",
                        "back-dated 03-02 3",
                        "edited 03-02 10",
                        "last 03-09 6",
                        "oldest 03-01 0"));
        job.awaitUpdates("increment");
        assertThat(job.takeChanges())
                .containsExactlyInAnyOrder(
                        "+edited 03-02 10",
                        "+back-dated 03-02 3",
                        "-gone 03-03 2",
                        "-undated null 5");
        assertThat(job.log.lines("(closing)")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"date", "date-time"})
    void aTimestampCursorIsSweptByTheDaysOfItsZone(String promptType) throws Exception {
        boolean moments = promptType.equals("date-time");
        journal.report
                .putPrompt(
                        moments
                                ? Prompt.momentFrom("From", "Changed")
                                : Prompt.dateFrom("From", "Changed"))
                .putPrompt(
                        moments ? Prompt.momentTo("To", "Changed") : Prompt.dateTo("To", "Changed"))
                .add(
                        Journal.row("oldest", null, 1).with("Changed", "2026-03-01T23:59:59-08:00"),
                        Journal.row("gone", null, 2).with("Changed", "2026-03-02T00:00:00-08:00"),
                        Journal.row("edited", null, 3).with("Changed", "2026-03-04T23:59:59-08:00"),
                        Journal.row("last", null, 4).with("Changed", "2026-03-09T12:00:00-07:00"));
        journal.set("cursor.column", "Changed", "cursor.prompt-type", promptType);
        job.start(
                journal.ddl("Changed TIMESTAMP_LTZ(3), " + Journal.KEYED),
                "SELECT ID, Posted, Amount FROM journal",
                2);
        job.awaitUpdates("increment");

        journal.report.delete("gone").update("edited", "Amount", 30);
        DatedTableFactory.setToday(day("03-11"));

        job.awaitTable(journal.expected());
    }

    @Test
    void aLargeTableHealsWithinARoundAndReadsAShareEachDay() throws Exception {
        LocalDate first = day("03-10").minusDays(1999);
        journal.set(
                "cursor.start",
                "coalesce(current_offset(), date('" + first + "'))",
                "scan.window-size",
                "500 d");
        journal.report.addAll(
                IntStream.range(0, 40_000)
                        .mapToObj(
                                i ->
                                        ReportRow.of(
                                                "ID",
                                                "R" + i,
                                                "Posted",
                                                first.plusDays(i / 20),
                                                "Amount",
                                                1))
                        .toList());
        job.start(journal, 1, "state.backend.type", "rocksdb");
        job.awaitThat(() -> assertThat(job.log.lines("(increment)")).hasSizeGreaterThan(1));
        journal.report.atomically(
                () -> {
                    for (int i = 1000; i < 40_000; i += 1000) {
                        journal.report
                                .delete("R" + i)
                                .update("R" + (i + 1), "Amount", 2)
                                .update("R" + (i + 2), "Posted", first.plusDays(i / 20 - 25));
                    }
                });

        for (int days = 1; days <= 5; days++) {
            int sweeps = days;
            journal.tenant.clearRequests();
            DatedTableFactory.setToday(day("03-10").plusDays(days));
            job.awaitThat(() -> assertThat(job.log.lines("(closing)")).hasSize(sweeps));
            assertThat(daysAskedBefore(day("03-10"))).isBetween(100L, 700L);
        }

        job.awaitTable(journal.expected());
        assertThat(job.takeChanges()).filteredOn(change -> change.startsWith("-")).hasSize(39);
    }

    @ParameterizedTest
    @CsvSource({"keep, 3", "remove, 2"})
    void rowsThatMayHaveBeenPurgedStopTheJobUntilItIsTold(String answer, int rowsLeft)
            throws Exception {
        job.start(
                journal.add("purged", "03-01", 1)
                        .add("A", "03-03", 2)
                        .add("gone", "03-05", 3)
                        .add("B", "03-09", 4),
                1);
        job.awaitUpdates("increment");
        String savepoint = job.stopWithSavepoint(folder);
        journal.report.delete("purged").delete("gone");
        DatedTableFactory.setToday(day("03-11"));

        job.start(journal, 1, PollingITCase.RESTORE, savepoint);
        assertThat(job.awaitError())
                .hasMessageContainingAll("1 of the rows", "shows no older row", "'deletes.purged'");
        assertThat(job.table()).hasSize(4);

        job.start(journal.set("deletes.purged", answer), 1, PollingITCase.RESTORE, savepoint);
        job.awaitThat(() -> assertThat(job.log.lines("(closing)")).hasSize(2));
        job.awaitUpdates("increment");
        assertThat(job.table()).hasSize(rowsLeft).doesNotContain("gone 03-05 3");
    }

    @Test
    void withAHiddenCursorAnyAbsentRowRaisesTheQuestion() throws Exception {
        job.start(journal.set("cursor.column", null).add("A", "03-02", 1).add("B", "03-08", 2), 1);
        job.awaitUpdates("increment");

        journal.report.delete("B");
        DatedTableFactory.setToday(day("03-11"));

        assertThat(job.awaitError()).hasMessageContaining("'deletes.purged'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1 h"})
    void aRewindSweepsWhatItReadsAgainButKeepsWhatMayHaveBeenPurged(String interval)
            throws Exception {
        journal.set(
                "deletes.sweep-range",
                "2 d",
                "deletes.sweep-interval",
                interval.isEmpty() ? null : interval);
        job.start(
                journal.add("purged", "03-02", 1)
                        .add("A", "03-03", 2)
                        .add("gone", "03-05", 3)
                        .add("B", "03-09", 4),
                1);
        job.awaitUpdates("increment");
        String savepoint = job.stopWithSavepoint(folder);
        journal.report.delete("purged").delete("gone");

        job.start(
                journal.set("cursor.rewind-to", "2026-03-01"), 2, PollingITCase.RESTORE, savepoint);

        job.awaitTable(List.of("A 03-03 2", "B 03-09 4", "purged 03-02 1"));
    }

    @Test
    void aRangeOfNoneReadsOnlyFromTheMark() throws Exception {
        job.start(
                journal.set("deletes.sweep-range", "none")
                        .add("A", "03-02", 1)
                        .add("B", "03-09", 2),
                1);
        job.awaitUpdates("increment");

        journal.tenant.clearRequests();
        DatedTableFactory.setToday(day("03-12"));
        job.awaitUpdates("increment");
        job.awaitUpdates("increment");

        assertThat(journal.windows()).isSubsetOf("03-09..03-10", "03-09..03-12");
    }

    private long daysAskedBefore(LocalDate day) {
        return journal.runs().stream()
                .filter(run -> run.date("From").isBefore(day))
                .mapToLong(run -> run.date("To").toEpochDay() - run.date("From").toEpochDay() + 1)
                .sum();
    }
}
