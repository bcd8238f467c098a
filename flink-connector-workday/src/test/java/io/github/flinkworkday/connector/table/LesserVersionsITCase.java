package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** The version that a polling table holds leaves the report, and a lesser one remains. */
class LesserVersionsITCase {
    private static final LocalDate FIRST = day("03-10").minusDays(1999);

    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "10 ms");
    @RegisterExtension final PollingJob job = new PollingJob();

    @Test
    void aSequenceValueThatGoesDownWinsOnceTheStoredDayIsReadAgain() throws Exception {
        journal.report.add(row("A", "03-09", 70).with("Version", 7));
        startBySequence();

        journal.report.put(row("A", "03-09", 30).with("Version", 3));

        job.awaitTable(List.of("A 03-09 30"));
    }

    /**
     * The day's share is the oldest 500 days and the latest few, which are read in separate
     * updates.
     */
    @Test
    void aSweepOfAShareLeavesNoKeyMissingOrAtAVersionThatIsGone() throws Exception {
        journal.set(
                "cursor.start",
                "coalesce(current_offset(), date('" + FIRST + "'))",
                "scan.window-size",
                "500 d");
        journal.report.addAll(
                IntStream.range(0, 40_000).mapToObj(i -> version("R" + i, i / 20, 1)).toList());
        journal.report.add(
                version("withdrawn", 1500, 1),
                version("withdrawn", 1995, 2),
                version("lowered", 10, 7));
        journal.report.add(version("revised", 20, 1), version("revised", 21, 2));
        startBySequence();

        journal.report.put(version("lowered", 1990, 3));
        sweepOn("03-11", 1);
        job.awaitThat(() -> assertThat(job.table()).contains("lowered 03-01 3"));

        journal.report.deleteWhere(
                row ->
                        row.get("ID").equals("withdrawn")
                                && row.get("Posted").equals(FIRST.plusDays(1995)));
        sweepOn("03-12", 3);
        job.awaitTable(
                journal.expected().stream().filter(row -> !row.matches("revised .* 1")).toList());
    }

    private void sweepOn(String monthAndDay, int sweepsSoFar) {
        DatedTableFactory.setToday(day(monthAndDay));
        job.awaitThat(() -> assertThat(job.log.lines("(closing)")).hasSize(sweepsSoFar));
    }

    private void startBySequence() throws Exception {
        job.start(
                journal.set("sequence-by", "Version").ddl("Version INT, " + Journal.KEYED),
                "SELECT ID, Posted, Amount FROM journal",
                2);
        job.awaitUpdates("increment");
    }

    private static ReportRow version(String id, int dayNumber, int version) {
        return ReportRow.of(
                "ID",
                id,
                "Posted",
                FIRST.plusDays(dayNumber),
                "Amount",
                version,
                "Version",
                version);
    }
}
