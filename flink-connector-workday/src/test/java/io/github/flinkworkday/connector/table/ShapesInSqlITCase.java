package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.Docs;

import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** Runs the manual's examples of a cursor that is no column, and of partitions. */
class ShapesInSqlITCase {
    private static final String MONTH_ENDS =
            "SELECT Employee_ID || ' ' || CAST(as_of AS STRING) AS ID, Title FROM headcount";
    // Flink 2.3 can't tell that an ID computed from the key's columns is a key too.
    private static final String ON_CONFLICT_CHECK = "table.exec.sink.require-on-conflict";

    @RegisterExtension final Journal journal = new Journal();
    @RegisterExtension final PollingJob job = new PollingJob();
    @TempDir Path savepoints;

    @Test
    void workersChangedSinceAreKeptCurrentAcrossASavepoint() throws Exception {
        Report workers =
                journal.tenant.addReport(
                        Report.named("Workers")
                                .columns(
                                        Column.text("Employee_ID"),
                                        Column.text("Title"),
                                        Column.dateTime("Changed").notShown())
                                .key("Employee_ID")
                                .prompts(
                                        Prompt.momentFrom("Changed_From", "Changed").exclusive(),
                                        Prompt.momentTo("Changed_To", "Changed").exclusive())
                                .row("A", "Clerk", "2025-01-01T08:00:00Z")
                                .row("B", "Cook", "2025-01-08T08:00:00Z")
                                .row("C", "Chef", "2026-03-10T18:00:00Z")
                                .build());
        String ddl = example("hidden-cursor").replace("'15 min'", "'10 ms'");
        String query = "SELECT Employee_ID AS ID, Title FROM workers";
        DatedTableFactory.now = Instant.parse("2026-03-10T19:00:00Z");
        job.start(ddl, query, 2);
        job.awaitUpdates("increment");
        assertThat(job.takeChanges()).containsExactlyInAnyOrder("+A Clerk", "+B Cook", "+C Chef");
        workers.put(
                ReportRow.of(
                        "Employee_ID", "A", "Title", "Manager", "Changed", DatedTableFactory.now));
        job.awaitTable(List.of("A Manager", "B Cook", "C Chef"));
        String savepoint = job.stopWithSavepoint(savepoints);
        job.client().getJobExecutionResult().get();

        DatedTableFactory.now = Instant.parse("2026-03-12T19:00:00Z");
        workers.put(
                        ReportRow.of(
                                "Employee_ID",
                                "B",
                                "Title",
                                "Baker",
                                "Changed",
                                "2026-03-10T19:00:00Z"))
                .delete("C");
        int before = journal.runs().size();
        job.start(ddl.replace("'1 d'", "'50 ms'"), query, 3, PollingITCase.RESTORE, savepoint);

        job.awaitTable(List.of("A Manager", "B Baker"));
        assertThat(journal.runs().get(before).parameter("Changed_From"))
                .as("the mark, less the lookback and a second")
                .isEqualTo("2026-03-10T11:49:59-07:00");
    }

    @Test
    void eachMonthEndBecomesWhatTheReportSaysAndOneThatIsNoLongerReadStays() throws Exception {
        Report headcount =
                headcount()
                        .hire(LocalDate.parse("2022-06-01"), worker("A"))
                        .hire(day("02-01"), worker("B"));
        String ddl = example("partitions");
        TableEnvironment batch = Cluster.batch(2);
        batch.executeSql(ddl);
        assertThat(
                        Cluster.query(
                                batch,
                                "SELECT COUNT(*), COUNT(DISTINCT as_of), MIN(as_of), MAX(as_of) FROM headcount"))
                .containsExactly(Row.of(39L, 38L, LocalDate.parse("2023-01-31"), day("02-28")));
        assertThat(journal.runs()).as("each partition, and two probes").hasSize(40);

        job.start(
                polling(ddl.replace("2023-01-31", "add_months(current_date, -2)")),
                MONTH_ENDS,
                2,
                ON_CONFLICT_CHECK,
                "false");
        job.awaitTable(List.of("A 01-31 Clerk", "A 02-28 Clerk", "B 02-28 Clerk"));
        headcount.hire(day("01-05"), worker("Late")).terminate(day("02-10"), "B");
        job.awaitTable(
                List.of("A 01-31 Clerk", "A 02-28 Clerk", "Late 01-31 Clerk", "Late 02-28 Clerk"));
        DatedTableFactory.setToday(day("04-02"));
        job.awaitThat(() -> assertThat(job.table()).contains("A 03-31 Clerk", "Late 03-31 Clerk"));
        headcount.terminate(day("01-20"), "Late").change(day("01-01"), "A", "Title", "Cook");

        job.awaitTable(
                List.of("A 01-31 Clerk", "A 02-28 Cook", "A 03-31 Cook", "Late 01-31 Clerk"));

        String savepoint = job.stopWithSavepoint(savepoints);
        job.client().getJobExecutionResult().get();
        headcount.terminate(day("03-05"), "A");
        job.start(
                polling(ddl.replace("2023-01-31", "2025-12-31")),
                MONTH_ENDS,
                1,
                ON_CONFLICT_CHECK,
                "false",
                PollingITCase.RESTORE,
                savepoint);
        job.awaitTable(List.of("A 01-31 Cook", "A 02-28 Cook", "A 2025-12-31 Clerk"));
    }

    @Test
    void theGuardJudgesEachPartition() throws Exception {
        Report headcount = headcount();
        IntStream.range(0, 11)
                .forEach(i -> headcount.hire(LocalDate.parse("2025-01-01"), worker("W" + i)));
        job.start(
                polling(
                        example("partitions")
                                .replace(
                                        "2023-01-31'",
                                        "2025-12-01', 'partition.as_of.may-repeat' = 'true'")),
                MONTH_ENDS,
                1,
                ON_CONFLICT_CHECK,
                "false");
        job.awaitThat(() -> assertThat(job.table()).hasSize(33));

        headcount.atomically(
                () ->
                        IntStream.range(0, 11)
                                .forEach(i -> headcount.terminate(day("02-01"), "W" + i)));

        assertThat(job.awaitError())
                .hasMessageContainingAll(
                        "11 of the 11 rows", "with Effective_as_of_Date=2026-02-28");
        assertThat(job.table()).hasSize(33);
    }

    private Report headcount() {
        return journal.tenant.addReport(
                Report.named("Headcount")
                        .columns(Column.text("Employee_ID"), Column.text("Title"))
                        .key("Employee_ID")
                        .prompts(Prompt.asOf("Effective_as_of_Date"))
                        .build());
    }

    private String example(String name) {
        journal.tenant.signIn().required(false);
        return Docs.example("docs/connector.md", name)
                .replace("https://tenant.example.com", journal.tenant.baseUrl())
                .replace("'workday'", "'workday-dated'")
                .replace(";", "");
    }

    private static String polling(String ddl) {
        return ddl.replace("WITH (", "WITH ('scan.poll-interval' = '10 ms',");
    }

    private static ReportRow worker(String id) {
        return ReportRow.of("Employee_ID", id, "Title", "Clerk");
    }
}
