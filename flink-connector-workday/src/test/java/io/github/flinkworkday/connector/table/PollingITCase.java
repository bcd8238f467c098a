package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class PollingITCase {
    static final String RESTORE = "execution.state-recovery.path";
    static final String[] RESTARTING = {
        "execution.checkpointing.interval",
        "30 ms",
        "restart-strategy.type",
        "fixed-delay",
        "restart-strategy.fixed-delay.attempts",
        "100",
        "restart-strategy.fixed-delay.delay",
        "1 ms"
    };

    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "10 ms");
    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path savepoints;

    @Test
    void theFirstUpdateStartsAtTheStartAndTheSecondAtTheGreatestDate() throws Exception {
        LocalDate.parse("2025-01-28")
                .datesUntil(LocalDate.parse("2025-02-13"))
                .forEach(
                        date ->
                                journal.report.add(
                                        ReportRow.of("ID", date.toString(), "Posted", date)));
        DatedTableFactory.setToday(LocalDate.parse("2025-02-14"));
        job.start(
                journal.set("cursor.start", "coalesce(current_offset(), date(\"2025-02-06\"))"), 2);

        job.awaitThat(() -> assertThat(journal.runs()).hasSizeGreaterThan(2));

        assertThat(journal.windows())
                .startsWith(
                        "2025-02-06..2025-02-14",
                        "2025-02-12..2025-02-12",
                        "2025-02-12..2025-02-14");
        job.awaitThat(() -> assertThat(job.table()).hasSize(7));
    }

    @Test
    void emitsOnlyRealChangesAndSeesAnEditOnTheSameDay() throws Exception {
        journal.add("A", "03-09", 10)
                .add("M", "03-02", 5)
                .report
                .enable(Quirk.SHUFFLED_ROWS, Quirk.SHUFFLED_KEYS);
        job.start(journal, 3);
        job.awaitTable(journal.expected());
        // The proof of the prompts asks for M's day, so M must stay there until it is given.
        job.awaitUpdates("increment");
        job.takeChanges();

        journal.report
                .update("A", "Amount", 12)
                .add(row("B", "03-09", 7))
                .update("M", "Posted", day("03-09"));
        job.awaitTable(journal.expected());
        job.awaitUpdates("increment");

        assertThat(job.takeChanges())
                .containsExactlyInAnyOrder("+A 03-09 12", "+B 03-09 7", "+M 03-09 5");
        assertThat(journal.windows()).endsWith("03-09..03-10");
    }

    @Test
    void aLookbackFindsBackDatedRowsAndAnEmptyReportChangesNothing() throws Exception {
        job.start(journal.add("A", "03-09", 1).set("cursor.lookback", "3 d"), 1);
        job.awaitUpdates("increment");

        journal.report.clear();
        job.awaitUpdates("increment");
        journal.report.enable(Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT);
        job.awaitUpdates("increment");
        journal.add("too early", "03-05", 2).add("C", "03-07", 3);

        job.awaitTable(List.of("A 03-09 1", "C 03-07 3"));
        job.awaitUpdates("increment");
        assertThat(journal.windows()).endsWith("03-06..03-10");
    }

    @ParameterizedTest
    @CsvSource({"date-time, json", "date, xml"})
    void aTimestampCursorLosesNothingOverTheNightThatTheClocksGoBack(
            String promptType, String format) throws Exception {
        boolean moments = promptType.equals("date-time");
        journal.report
                .putPrompt(
                        moments
                                ? Prompt.momentFrom("From", "Changed").exclusive()
                                : Prompt.dateFrom("From", "Changed"))
                .putPrompt(
                        moments
                                ? Prompt.momentTo("To", "Changed").exclusive()
                                : Prompt.dateTo("To", "Changed"));
        journal.report.add(
                row("A", null, 1).with("Changed", "2026-11-01T01:30:00-07:00"),
                row("B", null, 1).with("Changed", "2026-11-01T00:00:00-07:00"));
        DatedTableFactory.setToday(day("11-01"));
        journal.set(
                "url",
                journal.report.baseUrl() + "?format=" + format,
                "cursor.column",
                "Changed",
                "cursor.prompt-type",
                promptType,
                "cursor.initial-offset",
                "2026-10-29",
                "cursor.start",
                null,
                "scan.window-size",
                "12 h");
        job.start(
                journal.ddl("Changed TIMESTAMP_LTZ(3), " + Journal.KEYED),
                "SELECT ID, Posted, Amount FROM journal",
                2);
        job.awaitTable(journal.expected());
        job.awaitUpdates("increment");

        journal.report.put(row("A", null, 2).with("Changed", "2026-11-01T01:10:00.120-08:00"));

        job.awaitTable(journal.expected());
        job.awaitThat(() -> assertThat(job.log.lines("-> 2026-11-01T09:10:00.120Z")).isNotEmpty());
        assertThat(job.takeChanges())
                .containsExactlyInAnyOrder("+A null 1", "+B null 1", "+A null 2");
    }

    @Test
    void aLesserVersionThatJoinsTheWinnerLaterLoses() throws Exception {
        journal.report.add(row("A", "03-09", 70).with("Version", 7));
        job.start(
                journal.set("sequence-by", "Version").ddl("Version INT, " + Journal.KEYED),
                "SELECT ID, Amount FROM journal",
                2);
        job.awaitTable(List.of("A 70"));

        journal.report.add(row("A", "03-09", 50).with("Version", 5));
        job.awaitUpdates("increment");
        journal.report.add(row("A", "03-09", 80).with("Version", 8));

        job.awaitTable(List.of("A 80"));
        assertThat(job.takeChanges()).containsExactly("+A 70", "+A 80");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Version", "ID;Version"})
    void aRowThatLosesItsSequenceValueStopsTheJob(String sequence) throws Exception {
        journal.report.add(
                row("A", "03-09", 70).with("Version", 7),
                row("A", "03-09", 1),
                row("B", "03-09", 2));
        job.start(
                journal.set("sequence-by", sequence).ddl("Version INT, " + Journal.KEYED),
                "SELECT ID, Amount FROM journal",
                2);
        job.awaitUpdates("increment");
        job.awaitUpdates("increment");
        assertThat(job.table()).containsExactly("A 70", "B 2");

        journal.report.put(row("A", "03-10", 80));

        assertThat(job.awaitError())
                .hasMessageContainingAll("ID='A'", "no longer has a value for Version");
    }

    @Test
    void anotherHashSecretStopsTheJobBeforeAnyRowIsEmitted() throws Exception {
        journal.add("A", "03-09", 1).set("hash-columns", "ID", "hash-secret", "one");
        job.start(journal, 2);
        job.awaitUpdates("increment");
        String savepoint = job.stopWithSavepoint(savepoints);

        assertThat(errorOf(() -> runToEnd(journal.set("hash-secret", "two"), savepoint)))
                .hasMessageContaining("'hash-secret' is not the one");
        assertThat(job.takeChanges()).hasSize(1);

        job.start(journal.set("hash-secret", "one"), 1, RESTORE, savepoint);
        job.awaitUpdates("increment");
        assertThat(job.table()).hasSize(1);
    }

    @Test
    void aDateCorrectedBackwardsWinsWithoutFlapping() throws Exception {
        journal.add("A", "03-09", 1)
                .add("twice", "03-03", 1)
                .add("twice", "03-08", 2)
                .set("cursor.lookback", "8 d", "scan.window-size", "2 d");
        job.start(journal, 4);
        job.awaitTable(List.of("A 03-09 1", "twice 03-08 2"));
        job.takeChanges();

        journal.report.put(row("A", "03-04", 5));

        job.awaitTable(List.of("A 03-04 5", "twice 03-08 2"));
        job.awaitUpdates("increment");
        assertThat(job.takeChanges()).containsExactly("+A 03-04 5");
    }

    @Test
    void aFieldThatIsEmptiedBecomesNull() throws Exception {
        journal.add("A", "03-09", 1).report.add(row("B", "03-09", 2).with("Memo", "x"));
        job.start(journal.ddl("Memo STRING, " + Journal.KEYED), "SELECT ID, Memo FROM journal", 1);
        job.awaitTable(List.of("A null", "B x"));

        journal.report
                .update("B", "Memo", null)
                .addColumn(io.github.flinkworkday.simulator.Column.text("Region"))
                .update("A", "Region", "North");

        job.awaitTable(List.of("A null", "B null"));
        job.awaitUpdates("increment");
        assertThat(job.log.lines("the column Memo")).hasSize(1);
        journal.report.renameColumn("ID", "Journal_ID");
        assertThat(job.awaitError()).hasMessageContaining("key column ID");
    }

    @Test
    void anOlderSavepointRewindsAtAnotherParallelismAndUnderOtherSql() throws Exception {
        job.start(journal.add("A", "03-02", 1).add("B", "03-04", 2), 2);
        job.awaitUpdates("increment");
        String older = job.stopWithSavepoint(savepoints);
        job.start(journal.add("C", "03-09", 3), 2, RESTORE, older);
        job.awaitTable(journal.expected());
        job.stopWithSavepoint(savepoints);
        journal.report.update("B", "Amount", 20);
        journal.tenant.clearRequests();
        job.takeChanges();

        job.start(
                journal.ddl(Journal.KEYED + ", Memo STRING"),
                "SELECT ID, Posted, Amount + 0 AS Total FROM journal",
                5,
                RESTORE,
                older);

        job.awaitTable(journal.expected());
        job.awaitUpdates("increment");
        assertThat(journal.windows()).startsWith("03-04..03-10");
        assertThat(job.takeChanges()).containsExactlyInAnyOrder("+B 03-04 20", "+C 03-09 3");
    }

    @Test
    void rewindToIsAppliedOnceAndEmitsEachKeyAgain() throws Exception {
        job.start(journal.add("early", "02-20", 0).add("A", "03-02", 1).add("B", "03-09", 2), 2);
        job.awaitUpdates("increment");
        String before = job.stopWithSavepoint(savepoints);
        job.takeChanges();

        job.start(journal.set("cursor.rewind-to", "2026-02-15"), 3, RESTORE, before);
        job.awaitUpdates("increment");
        String after = job.stopWithSavepoint(savepoints);
        assertThat(job.takeChanges())
                .containsExactlyInAnyOrder("+early 02-20 0", "+A 03-02 1", "+B 03-09 2");

        journal.tenant.clearRequests();
        job.start(journal, 1, RESTORE, after);
        job.awaitUpdates("increment");
        assertThat(journal.windows()).containsOnly("03-09..03-10");
        assertThat(job.log.lines("cursor.rewind-to"))
                .satisfiesExactly(
                        line ->
                                assertThat(line)
                                        .contains("moves the mark from 2026-03-09 to 2026-02-15"),
                        line -> assertThat(line).contains("was applied before"));
    }

    @Test
    void stateIsRefusedForAnotherReportOrKey() throws Exception {
        job.start(journal.add("A", "03-09", 1), 1);
        job.awaitUpdates("increment");
        String savepoint = job.stopWithSavepoint(savepoints);

        assertThat(errorOf(() -> runToEnd(journal.set("prompt.Company", "X"), savepoint)))
                .hasMessageContainingAll("Company=X", "cursor.rewind-to", "the mark is 2026-03-09");
        assertThat(
                        errorOf(
                                () ->
                                        runToEnd(
                                                journal.set(
                                                        "sequence-by",
                                                        "Amount",
                                                        "cursor.rewind-to",
                                                        "2026-03-01"),
                                                savepoint)))
                .hasMessageContaining("sequence (Amount DECIMAL(18, 2))");
        journal.report.add(row("X", "03-02", 2).with("Company", "X"));
        job.start(journal.set("sequence-by", null), 1, RESTORE, savepoint);
        // The rewind sweeps its range, in which the new report lacks A.
        job.awaitTable(List.of("X 03-02 2"));
    }

    @Test
    void anAggregateFollowsEditsAndMoves() throws Exception {
        journal.add("A", "03-09", 10).add("B", "03-09", 5);
        String day = "COALESCE(CAST(Posted AS STRING), '')";
        job.start(
                journal.ddl(Journal.KEYED),
                "SELECT %s AS ID, SUM(Amount) FROM journal GROUP BY %<s".formatted(day),
                2);
        job.awaitTable(List.of("03-09 15"));

        journal.report.update("A", "Amount", 12).update("B", "Posted", "2026-03-10");

        job.awaitTable(List.of("03-09 12", "03-10 5"));
    }

    @Test
    void aFailureMidReportLosesNoRowAndReadsNoEarlierWindowAgain() throws Exception {
        journal.add("first", "03-01", 0)
                .add("last", "03-07", 0)
                .set("scan.poll-interval", "1 h")
                .report
                .enable(Quirk.SHUFFLED_ROWS);
        IntStream.range(0, 1000).forEach(i -> journal.add("R" + i, "03-09", i));
        journal.tenant.faults().next(Fault.none(), Fault.stallBeforeHeaders());
        AtomicInteger rows = new AtomicInteger();
        job.failOnce(change -> rows.incrementAndGet() == 600);
        job.start(journal, 2, RESTARTING);

        journal.tenant.faults().awaitStalled(1);
        job.checkpoint();
        journal.tenant.faults().release();

        job.awaitTable(journal.expected());
        assertThat(journal.windows())
                .containsOnly("03-01..03-07", "03-08..03-10")
                .containsOnlyOnce("03-01..03-07");
        assertThat(job.log.lines("polls without checkpoints")).isEmpty();
    }

    @Test
    void withoutCheckpointsAFailureStopsEvenATableThatNeverDeletes() throws Exception {
        job.failOnce(change -> true);
        job.start(
                journal.add("A", "03-02", 1).set("deletes.sweep-range", "none"),
                2,
                Arrays.copyOfRange(RESTARTING, 2, RESTARTING.length));

        assertThat(job.awaitError()).hasMessageContaining("restarted without checkpoints");
        assertThat(job.log.lines("polls without checkpoints")).hasSize(1);
    }

    /** Flink's queue can leave a fetcher that replaces another waiting forever (FLINK-37663). */
    @Test
    void oneFetcherServesAllUpdates() throws Exception {
        List<Thread> ofOtherJobs = fetchers();
        job.start(journal.add("A", "03-09", 1), 1);
        job.awaitUpdates("increment");
        List<Thread> early = fetchers();

        job.awaitUpdates("increment");

        assertThat(early)
                .filteredOn(fetcher -> !ofOtherJobs.contains(fetcher))
                .singleElement()
                .matches(Thread::isAlive);
    }

    private static List<Thread> fetchers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("Source Data Fetcher"))
                .toList();
    }

    private void runToEnd(Journal changed, String savepoint) throws Exception {
        job.start(changed, 1, RESTORE, savepoint);
        job.client().getJobExecutionResult().get();
    }
}
