package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Instance;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.READ;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What describe writes for each shape of "Which report do you have?" loads that report, unedited,
 * while the report changes and days pass.
 */
class DescribedShapesITCase extends ShapesTestBase {
    private static final String MARCH = "&From=2026-03-01-08:00&To=2026-03-10-07:00";
    private static final String[] JOURNAL = {"Line_ID", "Posted", "Amount"};

    private String file = "";
    private String statement = "";
    private int reportRuns;

    @Test
    void aReportWithoutPromptsTakesAVacancyAndASecondPosition() {
        Report positions =
                tenant.addReport(
                        Report.named("Positions")
                                .columns(Column.text("Employee_ID"), Column.text("Title"))
                                .row("A", "Clerk")
                                .row("B", "Cook")
                                .build());
        describeAndWrite(positions.url());
        assertThat(file).contains("--key, unique so far: Employee_ID").doesNotContain("primary_");
        assertThat(statement).doesNotContain("PRIMARY KEY");
        assertThat(reportRuns).isOne();
        assertLoads(positions, "Employee_ID", "Title");

        pass(1);
        positions.add(ReportRow.of("Title", "Vacant"), worker("A", "Guard"));
        positions.deleteOne(worker("B", "Cook"));
        assertLoads(positions, "Employee_ID", "Title");
    }

    @Test
    void theUsualIncrementFollowsToday() {
        put("A 03-02 1", "B 03-05 2", "C 03-09 3");
        describeAndWrite(journal.url() + MARCH, "line_id");
        assertThat(reportRuns).isEqualTo(2);
        assertLoads(journal, JOURNAL);

        pass(30);
        put("B 04-01 5", "D 04-09 4");
        assertLoads(journal, JOURNAL);
        run();
        assertThat(asked()).containsExactly("04-02..04-09");
    }

    @ParameterizedTest
    @ValueSource(strings = {"&From=2026-03-01&To=2099-12-31", "&From=2026-03-01&To=2026-12-31", ""})
    void rowsInTheFutureStayInTheTable(String prompts) {
        put("A 03-02 1", "B 03-05 2", "C 06-01 3");
        describeAndWrite(journal.url() + prompts);
        assertThat(file).contains("sequence_by: [Posted]");
        assertLoads(journal, JOURNAL);

        pass(40);
        journal.delete("C");
        put("D 04-15 4", "E 2027-01-15 5");
        assertLoads(journal, JOURNAL);
    }

    @Test
    void aReportTooLargeToRunAtOnceIsReadInWindows() {
        put("A 01-02 1", "B 01-20 2", "C 03-05 3", "D 03-08 4", "E 09-01 5");
        tenant.limits().maxRows(3, 406);
        describeAndWrite(journal.url() + "&From=2026-01-01&To=2099-12-31");
        assertLoads(journal, JOURNAL);

        pass(5);
        put("F 03-14 6");
        assertLoads(journal, JOURNAL);
        run();
        assertThat(asked()).hasSizeLessThan(8).anyMatch(range -> range.endsWith("2099-12-31"));
    }

    @ParameterizedTest
    @CsvSource({"true, 2026", "false, 2026", "true, 2099"})
    void workersChangedSinceAreAllThereOnce(boolean keyed, String endYear) {
        Report workers = workers().add(worker("A", "Clerk").with("Hired", day("03-12")));
        pass(5);
        workers.add(worker("B", "Cook").with("Hired", day("03-14")));
        String url =
                workers.url()
                        + "&Changed_From=2026-03-12T00:00:00.000-07:00&Changed_To="
                        + endYear
                        + "-03-15T23:00:00.000-07:00";
        describeAndWrite(url, keyed ? new String[] {"Employee_ID"} : new String[0]);
        assertThat(file).doesNotContain("sequence_by");
        assertLoads(workers, "Employee_ID", "Title");

        pass(20);
        workers.update("A", "Title", "Manager").add(worker("C", "Guard"));
        pass(3);
        assertLoads(workers, "Employee_ID", "Title");
        assertThat(run().summary(READ)).isEqualTo(keyed ? "0" : "3");
    }

    @Test
    void withoutAKeyADateThatEditsMoveIsNoCursor() {
        Report jobs =
                tenant.addReport(
                        Report.named("Jobs")
                                .columns(Column.text("Worker"), Column.date("Effective_Date"))
                                .key("Worker")
                                .prompts(
                                        Prompt.dateFrom("From", "Effective_Date"),
                                        Prompt.dateTo("To", "Effective_Date"))
                                .row("A", "2026-01-05")
                                .row("B", "2026-03-09")
                                .build());
        describeAndWrite(jobs.url() + "&From=2026-01-01&To=2026-03-10");
        assertLoads(jobs, "Worker", "Effective_Date");

        pass(5);
        jobs.update("A", "Effective_Date", "2026-03-14");
        assertLoads(jobs, "Worker", "Effective_Date");
    }

    @Test
    void payrollResultsOfOneMonthGiveNeitherAKeyNorTheWrongDate() {
        Report results = paidAfterThePeriod();
        payMonth(results, "02");
        describeAndWrite(results.url() + "&From=2026-02-01-08:00&To=2026-02-28-08:00");
        assertThat(file).contains("sequence_by: [Payment_Date]").doesNotContain("primary_keys");
        assertThat(reportRuns).isLessThanOrEqualTo(4);
        assertLoads(results, "Employee_ID", "Payment_Date", "Rate");

        pass(60);
        payMonth(results, "03");
        payMonth(results, "04");
        payMonth(results, "04");
        results.add(ReportRow.of("Payment_Date", "2026-05-01", "Rate", "0.00651234"));
        assertLoads(results, "Employee_ID", "Payment_Date", "Rate");
    }

    @Test
    void aGivenKeyThatRepeatsIsRefused() {
        Report results = paidAfterThePeriod();
        payMonth(results, "01");
        payMonth(results, "02");

        assertThat(
                        attempt(() -> describe(results.url(), "Employee_ID"))
                                .expect(NEEDS_A_PERSON)
                                .messages())
                .contains("--key Employee_ID has only 2 values in 4 rows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ignored", "exclusive", "skipping undated rows"})
    void promptsThatWouldLoseRowsInWindowsAreNoCursor(String flaw) {
        put("A 03-02 1", "B 03-05 2", "C 03-09 3", "U null 4");
        switch (flaw) {
            case "ignored" -> journal.changePrompt("To", Prompt::ignored);
            case "exclusive" -> journal.changePrompt("From", Prompt::exclusive);
            default -> journal.enable(Quirk.WINDOWS_SKIP_EMPTY_DATES);
        }
        describeAndWrite(journal.url());
        assertThat(file).contains("Read whole each time");
        assertLoads(journal, JOURNAL);
    }

    @Test
    void aTotalRowIsThatOfTheWholeRange() {
        put("A 03-02 1", "B 03-05 2");
        tenant.beforeRequest(this::putTotal);
        describeAndWrite(journal.url() + MARCH);
        run();

        pass(20);
        put("C 03-25 4");
        run();
        run();
        assertThat(query("SELECT CAST(max(Amount) AS int) FROM workday.journal"))
                .containsExactly("7");
    }

    @Test
    void aReportWithoutAnXsdGetsItsCursorToo() {
        put("A 03-02 1", "B 03-05 2");
        journal.enable(Quirk.NO_SCHEMA);
        describeAndWrite(journal.url(Format.CSV) + MARCH);
        assertThat(file).contains("sequence_by: [Posted]");
        assertLoads(journal, JOURNAL);

        pass(20);
        put("C 03-25 4");
        assertLoads(journal, JOURNAL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"B 03-02 2", "B 03-05 2"})
    void aLoneStartStaysAndTheTableAdvances(String secondRow) {
        put("A 03-02 1", secondRow);
        journal.removePrompt("To");
        describeAndWrite(journal.url() + "&From=2026-03-01");
        assertLoads(journal, JOURNAL);

        pass(20);
        put("C 03-25 4");
        assertLoads(journal, JOURNAL);
    }

    @Test
    void headcountAsOfAMonthsEndGainsEachMonth() {
        Report headcount = headcount().hire(day("01-05"), worker("A", "Clerk"));
        headcount.hire(day("02-05"), worker("B", "Cook"));
        describeAndWrite(headcount.url() + "&Effective_as_of_Date=2026-01-31-08:00");
        assertHolds("headcount", asOf(headcount, "01-31", "02-28"), "as_of", "Employee_ID");

        pass(55);
        headcount.terminate(day("04-10"), "A").hire(day("02-20"), worker("C", "Guard"));
        assertHolds(
                "headcount",
                asOf(headcount, "01-31", "02-28", "03-31", "04-30"),
                "as_of",
                "Employee_ID");
    }

    @Test
    void headcountThatStaysTheSameIsLoadedForEachMonth() {
        Report headcount = headcount().hire(day("01-05"), worker("A", "Clerk"));
        describeAndWrite(headcount.url() + "&Effective_as_of_Date=2026-01-31");
        assertHolds("headcount", asOf(headcount, "01-31", "02-28"), "as_of", "Employee_ID");
    }

    @Test
    void anAsOfDateThatTheReportIgnoresStopsCheckAndRun() {
        Report headcount = headcount().hire(day("01-05"), worker("A", "Clerk"));
        headcount.changePrompt("Effective_as_of_Date", Prompt::ignored);
        describeAndWrite(headcount.url() + "&Effective_as_of_Date=2025-11-30");

        assertThat(check().expect(NEEDS_A_PERSON).text()).contains("seems to ignore the prompt");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("seems to ignore the prompt");
    }

    @Test
    void headcountAsOfTheDayItWasCopiedFollowsToday() {
        Report headcount = headcount().hire(day("01-05"), worker("A", "Clerk"));
        describeAndWrite(headcount.url() + "&Effective_as_of_Date=2026-03-09-07:00");
        assertHolds("headcount", headcount.tableAsOf(day("03-10"), "Employee_ID"), "Employee_ID");

        pass(5);
        headcount.terminate(day("03-12"), "A").hire(day("03-14"), worker("B", "Cook"));
        headcount.hire(day("03-14"), worker("C", "Guard"));
        run(ALLOW_DELETES);
        assertHolds("headcount", headcount.tableAsOf(day("03-15"), "Employee_ID"), "Employee_ID");
    }

    @Test
    void anAsOfDateBesideARangeMovesToo() {
        put("A 03-02 1", "B 03-05 2");
        journal.putPrompt(Prompt.dateTo("Status_as_of", "Posted"));
        describeAndWrite(journal.url() + MARCH + "&Status_as_of=2026-03-10");
        assertLoads(journal, JOURNAL);

        pass(20);
        put("C 03-25 3");
        assertLoads(journal, JOURNAL);
    }

    @Test
    void aPastedYearAndPeriodAreRefusedUntilTheyAreListed() {
        Report lines = ledgerLines().add(line("A", YearMonth.of(2026, 2), "c1", 1));
        describeAndWrite(lines.url() + "&Year=2026&Period=FEBRUARY&Company!WID=c1");
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("Year");
        assertThat(
                        attempt(() -> select(statement, "SELECT * FROM Ledger_Lines"))
                                .expect(WRONG_INPUT)
                                .messages())
                .contains("partition.asked_period.values");

        pass(5);
        lines.add(line("B", YearMonth.of(2026, 3), "c1", 2));
        String options =
                """
                options:
                  partition.year.prompt: Year
                  partition.year.values: 2026
                  partition.period.prompt: Period
                  partition.period.values: FEBRUARY;MARCH
                """;
        write("p.yml", file + options.indent(14));
        statement =
                statement.replace(
                        "WITH (",
                        "WITH ('partition.asked_year.values' = '2026', 'partition.asked_period.values' = 'FEBRUARY;MARCH',");
        assertLoads(lines, "Line_ID", "Amount");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Paid", "Period_End_Date", "Period_Start_Date"})
    void aDateOfUnknownMeaningIsRefused(String prompt) {
        put("A 03-02 1");
        journal.removePrompt("From").removePrompt("To").putPrompt(Prompt.dateTo(prompt, "Posted"));
        describeAndWrite(journal.url() + "&" + prompt + "=2026-03-08");

        assertThat(file).contains("Undecided: " + prompt);
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains(prompt);
        attempt(() -> select(statement, "SELECT * FROM Journal")).expect(WRONG_INPUT);
    }

    @Test
    void aReportForAnalystsTakesFinerNumbersThanItFirstHad() {
        Report details =
                tenant.addReport(
                        Report.named("Worker_Details")
                                .columns(
                                        Column.text("Employee_ID"),
                                        Column.instance("Manager"),
                                        Column.decimal("FTE_Percent"),
                                        Column.group("Dependents", Column.text("Name")))
                                .row("A", Instance.of("Ann"), "0.5", List.of())
                                .build());
        describeAndWrite(details.url(Format.XML));
        assertLoads(details, "Employee_ID", "FTE_Percent");

        pass(1);
        details.add(
                ReportRow.of("Employee_ID", "B", "FTE_Percent", "0.006512345678")
                        .with("Dependents", List.of(ReportRow.of("Name", "Bo"))));
        assertLoads(details, "Employee_ID", "FTE_Percent");
    }

    @Test
    void oneBadRowStopsTheRunUntilItIsMended() {
        put("A 03-02 1", "B 03-05 2");
        describeAndWrite(journal.url() + MARCH);
        assertLoads(journal, JOURNAL);

        pass(1);
        put("C 03-11 3");
        journal.update("C", "Amount", Raw.text("n/a"));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("Amount", "on-bad-row");

        pass(20);
        put("C 03-11 3", "D 03-30 4");
        assertLoads(journal, JOURNAL);
    }

    @Test
    void aStarterFileWithoutPromptsOrXsdIsASnapshot() {
        put("A 03-02 1", "B 03-05 2", "C 03-09 2");
        journal.enable(Quirk.NO_SCHEMA);
        describeAndWrite(journal.url());

        assertThat(run().summary(UPDATE, INSERTED)).isEqualTo("snapshot 3");
    }

    @Test
    void describeEscapesNamesAndTheyStillWork() {
        tenant.addSavedReport(
                "Odd",
                Format.JSON,
                "{\"Report_Entry\":[{\"a\\u001b[2J\\u009b_ID\":\"1\"},{\"a\\u001b[2J\\u009b_ID\":\"2\"}]}"
                        .getBytes(UTF_8));
        String url = journal.url().replace("Journal", "Odd");
        describeAndWrite(url);

        assertThat(statement + file).doesNotContainPattern("[\\p{Cc}&&[^\\n]]");

        assertThat(select(statement, "SELECT `a\033[2J\u009b_ID` FROM Odd"))
                .containsExactlyInAnyOrder(List.of("1"), List.of("2"));
        assertThat(run().summary(INSERTED)).isEqualTo("2");
    }

    private void putTotal(Request request) {
        if (!request.isSchema()) {
            int total =
                    journal.table("Posted", "Amount").stream()
                            .filter(
                                    row ->
                                            row.get(0) instanceof LocalDate posted
                                                    && isAsked(posted, request))
                            .mapToInt(row -> ((BigDecimal) row.get(1)).intValue())
                            .sum();
            put("Total null " + total);
        }
    }

    private static boolean isAsked(LocalDate day, Request request) {
        return !day.isBefore(request.date("From")) && !day.isAfter(request.date("To"));
    }

    private Report paidAfterThePeriod() {
        return tenant.addReport(
                Report.named("Pay")
                        .columns(
                                Column.text("Employee_ID"),
                                Column.date("Period_End_Date"),
                                Column.date("Payment_Date"),
                                Column.decimal("Rate"))
                        .prompts(
                                Prompt.dateFrom("From", "Payment_Date"),
                                Prompt.dateTo("To", "Payment_Date"))
                        .build());
    }

    private static void payMonth(Report results, String month) {
        for (String worker : List.of("A", "B")) {
            results.add(
                    ReportRow.of("Employee_ID", worker, "Rate", 2)
                            .with("Period_End_Date", day(month + "-15"))
                            .with("Payment_Date", day(month + "-20")));
        }
    }

    private static List<List<Object>> asOf(Report headcount, String... days) {
        List<List<Object>> rows = new ArrayList<>();
        for (String text : days) {
            LocalDate day = day(text);
            headcount
                    .tableAsOf(day, "Employee_ID")
                    .forEach(row -> rows.add(List.of(day, row.get(0))));
        }
        return rows;
    }

    private void pass(int days) {
        clock.advance(Duration.ofDays(days));
    }

    private void describeAndWrite(String url, String... key) {
        Description description = describe(url, key);
        statement = CreateTable.of(description);
        file = StarterFile.of(List.of(description));
        reportRuns = reportRequests().size();
        write("p.yml", file);
        assertThat(file.lines().filter(line -> line.strip().startsWith("#"))).hasSizeLessThan(4);
    }

    private void assertLoads(Report report, String... columns) {
        assertHolds(report.name(), report.table(columns), columns);
    }

    /** Runs the pipeline file and the CREATE TABLE, which must each give these rows. */
    private void assertHolds(String table, List<List<Object>> rows, String... columns) {
        List<String> expected = rows.stream().map(row -> plain(row.stream())).toList();
        String select = "SELECT " + String.join(", ", columns) + " FROM ";
        run();
        assertThat(query(select + "workday." + table.toLowerCase(Locale.ROOT)))
                .as(file)
                .map(row -> plain(Arrays.stream(row.split(" "))))
                .containsExactlyInAnyOrderElementsOf(expected);
        String name = statement.replaceFirst("(?s).*CREATE TABLE (\\S+).*", "$1");
        // A SQL job goes by the machine's clock, for which more months have ended.
        String months =
                columns[0].equals("as_of")
                        ? " WHERE as_of <= DATE '" + LocalDate.now(clock) + "'"
                        : "";
        assertThat(select(statement, select + name + months))
                .as(statement)
                .map(row -> plain(row.stream()))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private static String plain(Stream<?> values) {
        return values.map(
                        value ->
                                value instanceof BigDecimal number
                                        ? number.toPlainString()
                                        : String.valueOf(value))
                .map(DescribedShapesITCase::plain)
                .collect(joining(" "));
    }

    /** A value as it reads alike from the simulator, DuckDB and Flink. */
    private static String plain(String value) {
        if (value.matches("\\d+(\\.\\d+)?")) {
            return new BigDecimal(value).stripTrailingZeros().toPlainString();
        }
        return value.replaceFirst("^2026-", "");
    }
}
