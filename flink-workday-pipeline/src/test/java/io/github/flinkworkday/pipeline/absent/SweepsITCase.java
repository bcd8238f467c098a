package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DIFFERENCES;
import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.ONE_JOB_AT_A_TIME;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.between;
import static io.github.flinkworkday.pipeline.testing.Option.metricsFile;
import static org.assertj.core.api.Assertions.assertThat;

/** What a plain run reads again, and what edits of the file lead to. */
class SweepsITCase extends PipelineTestBase {
    @Test
    void aSmallTableIsExactEachDayByOneMoreRequestAndWritesNoFileForIt() throws IOException {
        destination = DestinationKind.ICEBERG;
        startingOn("2025-01-01");
        put("A 2025-01-05 1", "B 2025-09-01 1", "C 03-09 1");
        run();
        long files = dataFiles();

        nextDay();
        run();

        assertThat(asked()).containsExactly("03-09..03-11", "2025-01-01..03-08");
        assertThat(dataFiles()).isEqualTo(files).isPositive();
    }

    @Test
    void aRowThatMovedIsFoundAndNotRemoved() {
        incremental();
        put("first 03-01 1", "back 03-09 1", "ahead 03-09 1", "gone 03-09 1");
        run();
        put("back 03-03 2", "ahead 03-11 2");
        journal.delete("gone");

        assertThat(run().summaries(UPDATE, DELETED)).containsExactly("increment 1");
        assertThat(rows()).containsExactly("ahead 03-09 1", "back 03-03 2", "first 03-01 1");
    }

    @Test
    void aRowThatMovesIntoTheFutureLeavesUntilItsDayComes() {
        incremental();
        put("first 03-01 1", "ahead 03-09 1");
        run();
        put("ahead 04-01 2");
        assertThat(verify().expect(DIFFERENCES).text()).contains("extra ahead");
        run();
        assertThat(rows()).containsExactly("first 03-01 1");
        assertThat(query("SELECT \"Line_ID\" FROM fin.journal_removed")).containsExactly("ahead");
        clock.advance(Duration.ofDays(22));
        run();
        assertThat(rows()).containsExactly("ahead 04-01 2", "first 03-01 1");
    }

    @Test
    void aRowThatMovesIntoAWindowThatWasReadIsNotRemoved() {
        incremental("scan.window-size: 3 d", "http.max-concurrent-requests: 1");
        put("first 03-01 1", "moves 03-08 1", "last 03-10 1");
        run();
        nextDay();
        tenant.beforeRequest(
                request -> {
                    if ("2026-03-07".equals(request.parameter("From"))) {
                        put("moves 03-02 2");
                    }
                });

        assertThat(run().summaries(DELETED)).containsOnly("0");
        assertThat(rows()).contains("moves 03-02 2");
    }

    @Test
    void theVersionBeforeADeletedOneIsFoundHoweverOld() {
        journal =
                tenant.addReport(
                        Report.named("Versions")
                                .columns(
                                        Column.text("Version"),
                                        Column.text("Line_ID"),
                                        Column.date("Posted"),
                                        Column.decimal("Amount"))
                                .key("Version")
                                .prompts(
                                        Prompt.dateFrom("From", "Posted"),
                                        Prompt.dateTo("To", "Posted"))
                                .build());
        journal.put(
                ReportRow.of(
                        "Version", "1", "Line_ID", "A", "Posted", day("2025-06-01"), "Amount", 1));
        journal.put(
                ReportRow.of("Version", "2", "Line_ID", "A", "Posted", day("03-09"), "Amount", 2));
        startingOn("2025-05-01");
        run();
        journal.delete("2");

        run();

        assertThat(rows()).containsExactly("A 2025-06-01 1");
    }

    @Test
    void aSequenceThatGoesDownIsFollowed() {
        incremental("sequence_by: [Amount]", "cursor.column: Posted");
        put("A 03-02 5", "B 03-09 1");
        run();
        put("A 03-02 4");
        nextDay();

        run();

        assertThat(rows()).contains("A 03-02 4");
    }

    @Test
    void theGuardHoldsRemovalsBackUntilTheyAreAllowedAndLetsUpsertsThrough() {
        incremental();
        put("first 03-01 1");
        IntStream.range(0, 40).forEach(n -> put("L" + n + " 03-09 1"));
        run();
        journal.hideRows(row -> row.get("Line_ID", String.class).startsWith("L"));
        put("new 03-10 1");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("40 of the 41 rows", "They stay", "--allow-deletes");
        assertThat(rows()).hasSize(42);
        assertThat(tryRun().expect(NEEDS_A_PERSON).text())
                .contains("increment done", "sweep failed");

        run(ALLOW_DELETES);
        assertThat(query("SELECT count(*) FROM fin.journal_removed")).containsExactly("40");
    }

    @Test
    void aSweepThatFailsLeavesTheIncrementAndIsDueAgain() throws IOException {
        incremental();
        put("A 03-02 1", "B 03-09 1");
        run();
        clock.advance(Duration.ofDays(37));
        assertThat(status().text()).contains("stale", "sweeps are overdue");
        put("A 03-02 2", "C 04-01 1");
        tenant.faults()
                .when(
                        request -> "2026-03-01".equals(request.parameter("From")),
                        1,
                        Fault.notAuthorized());

        assertThat(tryRun().text()).contains("increment done", "sweep failed");
        assertThat(rows()).contains("A 03-02 1", "C 04-01 1");

        clock.advance(Duration.ofMinutes(1));
        run(metricsFile("m.prom"));
        assertThat(rows()).contains("A 03-02 2");
        status().expect(DONE);
        assertThat(Files.readString(folder.resolve("m.prom")))
                .containsPattern(
                        "checked_at_timestamp_seconds\\{.*} " + clock.instant().getEpochSecond());
    }

    @Test
    void aRangeBoundsRemovalsAndNoneMakesNone() {
        startingOn("2025-01-01", "deletes.sweep-range: none");
        put("old 2025-02-01 1", "recent 03-01 1", "A 03-09 1", "B 03-09 1");
        run();
        journal.delete("old").delete("recent").delete("A");
        nextDay();
        assertThat(run().summaries(UPDATE, REQUESTS, DELETED)).containsExactly("increment 1 0");

        startingOn("2025-01-01", "deletes.sweep-range: 30 d");
        run();
        assertThat(rows()).containsExactly("B 03-09 1", "old 2025-02-01 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deletes.sweep-range: 30 d", "deletes.sweep-interval: 7 d"})
    void aQuietTableWithALagIsNotStaleAfterARun(String option) {
        incrementalWith(List.of(FROM_MARCH, "To: '{ current_date() - INTERVAL 2 DAY }'"), option);
        put("A 03-05 1");
        run();
        clock.advance(Duration.ofDays(60));

        run();

        status().expect(DONE);
    }

    @Test
    void aLostPermissionDoesNotPassForAPurge() {
        startingOn("2025-01-01", "deletes.purged: keep");
        IntStream.range(0, 30)
                .forEach(n -> put("L" + n + " " + day("2025-02-01").plusDays(n) + " 1"));
        put("A 03-08 1", "B 03-09 1");
        run();
        journal.hideRows(row -> true);
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("no longer has any row", "32 of the table's 32 rows", "--allow-deletes");

        journal.showAll().hideRows(row -> row.get("Line_ID", String.class).startsWith("L"));
        verify().expect(DIFFERENCES);
        assertThat(
                        tryRun(SWEEP, between("2025-02-01", "2025-02-03"))
                                .expect(NEEDS_A_PERSON)
                                .messages())
                .contains("a row before 2026-03-08", "30 of the table's 32 rows");

        journal.showAll().delete("L5");
        nextDay();
        run();
        assertThat(rows()).as("deletes are followed once access is back").hasSize(31);

        journal.hideRows(row -> row.get("Line_ID", String.class).startsWith("L"));
        nextDay();
        run(ALLOW_DELETES);
        nextDay();
        run();
        assertThat(verify().expect(DONE).messages()).contains("keeps 29 purged rows");
    }

    @Test
    void adviceToRefreshSaysHowManyRowsItCanRemove() {
        incremental();
        put("A 03-02 1", "B 03-09 1");
        run();
        for (String edit :
                List.of(
                        "primary_keys: []",
                        "primary_keys: [Amount]",
                        "column.Amount.type: STRING")) {
            incremental(edit);
            assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                    .contains("--full-refresh", "at most the table's 2 rows");
        }
    }

    @Test
    void sweepsComeAfterAllIncrements() {
        String[] lines = {
            "primary_keys: Line_ID",
            "sequence_by: Posted",
            "workday_report_parameters:\n  parameters:\n    " + FROM_MARCH + "\n    " + UP_TO_TODAY
        };
        pipeline(report(journal.url(), "journal", lines), report(journal.url(), "copy", lines));
        put("A 03-02 1", "B 03-09 1");
        run();
        put("A 03-02 2");
        nextDay();

        assertThat(run(ONE_JOB_AT_A_TIME).summaries(UPDATE))
                .containsExactly("increment", "sweep", "increment", "sweep");

        assertThat(asked())
                .containsExactly("03-09..03-11", "03-09..03-11", "03-01..03-08", "03-01..03-08");
        assertThat(rows()).contains("A 03-02 2");
        assertThat(query("SELECT DISTINCT result FROM fin._workday_runs")).containsExactly("done");
        status().expect(DONE);
    }

    @Test
    void anEarlierStartReadsTheGap() {
        incremental();
        put("january 01-15 1", "march 03-09 1");
        run();
        startingOn("2026-01-01");

        assertThat(verify().expect(DIFFERENCES).text()).contains("missing january");
        assertThat(run(DRY_RUN).messages()).contains("The start has moved back");
        assertThat(run().summaries(UPDATE, RANGE)).contains("sweep 2026-01-01 to 2026-02-28");
        assertThat(rows()).hasSize(2);
    }

    @Test
    void aNewFilterOrColumnSweepsEverything() {
        incremental("exclude_columns: [Memo]");
        put("A 03-02 1", "B 03-03 0", "C 03-09 1");
        journal.update("A", "Memo", "old");
        run();

        incremental();
        run();
        assertThat(query("SELECT \"Memo\" FROM fin.journal WHERE \"Line_ID\" = 'A'"))
                .containsExactly("old");

        incremental("row_filter: Amount > 0");
        assertThat(check().text()).contains("a sweep reads everything again");
        run();
        assertThat(rows()).containsExactly("A 03-02 1", "C 03-09 1");
        assertThat(query("SELECT table_name FROM information_schema.tables"))
                .doesNotContain("journal_removed");
    }

    @Test
    void backfilledDaysAreSweptVerifiedAndRefreshed() {
        incremental();
        put("A 2024-01-10 1", "B 2024-01-20 1", "unasked 2025-01-01 1", "C 03-09 1");
        run();
        run(between("2024-01-01", "2024-01-31"));
        put("A 2024-01-10 2");
        assertThat(verify().expect(DIFFERENCES).messages()).contains("1 different (Amount in 1)");

        nextDay();
        run();
        run(FULL_REFRESH);

        assertThat(rows()).containsExactly("A 2024-01-10 2", "B 2024-01-20 1", "C 03-09 1");
    }

    @Test
    void removedRowsTakeAnotherNameIfTheirsIsTaken() {
        snapshot("primary_keys: Line_ID");
        put("A 03-01 1", "B 03-01 1");
        run();
        query("CREATE TABLE fin.journal_removed AS SELECT 1 AS mine");
        journal.delete("A");

        run();

        List<String> made =
                query(
                        "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'journal_%_removed'");
        assertThat(query("SELECT \"Line_ID\" FROM fin." + made.get(0))).containsExactly("A");
        assertThat(query("SELECT * FROM fin.journal_removed")).containsExactly("1");
    }

    private void startingOn(String day, String... lines) {
        incrementalWith(List.of(FROM_MARCH.replace("2026-03-01", day), UP_TO_TODAY), lines);
    }

    private void nextDay() {
        clock.advance(Duration.ofDays(1));
    }

    private long dataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("lake"))) {
            return files.map(Path::toString)
                    .filter(file -> file.contains("/journal/") && file.endsWith(".parquet"))
                    .count();
        }
    }

    @Test
    void oldPartitionsAreOnlyComparedUntilSomeoneSaysThatTheyFollow() {
        Report headcount =
                tenant.addReport(
                        Report.named("Headcount")
                                .columns(Column.text("Employee_ID"))
                                .key("Employee_ID")
                                .prompts(Prompt.asOf("As_Of"))
                                .build());
        headcount
                .hire(day("2020-01-01"), ReportRow.of("Employee_ID", "A"))
                .hire(day("02-01"), ReportRow.of("Employee_ID", "B"));
        pipeline(
                report(
                        headcount.url(),
                        "headcount",
                        "primary_keys: Employee_ID",
                        "partition.as_of.prompt: As_Of",
                        "partition.as_of.from: 2025-12-01",
                        "partition.as_of.every: month-end"));
        run();
        headcount.hire(day("2025-12-20"), ReportRow.of("Employee_ID", "late"));
        nextDay();
        String months = "SELECT as_of FROM fin.headcount WHERE \"Employee_ID\" = 'late' ORDER BY 1";

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("2 missing", "deletes.sweep-range");
        assertThat(query(months)).containsExactly("02-28");

        editFile(
                "partition.as_of.prompt: As_Of",
                "partition.as_of.prompt: As_Of\n" + " ".repeat(16) + "deletes.sweep-range: none");
        headcount.addColumn(Column.text("Location"));
        assertThat(run().messages()).contains("Old partitions stay as they were loaded");
        assertThat(query(months)).containsExactly("02-28");

        editFile("sweep-range: none", "sweep-range: all");
        run();
        assertThat(query(months)).containsExactly("2025-12-31", "01-31", "02-28");
    }

    @Test
    void theGuardJudgesASweepOfPartitionsAgainstTheTableAndNotOneCommit() {
        journal.addColumn(Column.text("Period")).putPrompt(Prompt.value("Period", "Period"));
        for (int n = 0; n < 50; n++) {
            put("L" + n + " 03-01 1");
            journal.update("L" + n, "Period", day("01-20").plusDays(n).toString());
        }
        snapshot(
                "partition.day.prompt: Period",
                "partition.day.from: 2026-01-20",
                "partition.day.every: day");
        run();
        IntStream.range(0, 20).forEach(n -> journal.delete("L" + n));

        assertThat(run(SWEEP).summary(DELETED)).isEqualTo("20");
    }

    @Test
    void aTableOfAnEarlierReleaseLosesNoRowUnasked() {
        incremental();
        put("backfilled 2025-01-01 1", "A 03-01 1", "gone 03-05 1", "B 03-09 1");
        run();
        run(between("2025-01-01", "2025-01-01"));
        query(
                "UPDATE fin._incremental_tables SET record = regexp_replace(record, '\"property.workday.(sweeps|earlier-days)\"', '\"property.unknown.\\1\"', 'g')");
        journal.delete("gone");
        put("backfilled 2025-01-01 2");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("loaded when such rows were kept", "deletes.purged");
        assertThat(rows()).contains("gone 03-05 1", "backfilled 2025-01-01 2");

        incremental("deletes.purged: remove");
        run();
        assertThat(query("SELECT \"Line_ID\" FROM fin.journal_removed")).containsExactly("gone");
    }
}
