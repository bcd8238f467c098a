package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.OnEachDestination;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Instance;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DIFFERENCES;
import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_AFTER;
import static io.github.flinkworkday.pipeline.testing.Fact.READ;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.SET_ASIDE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.between;
import static io.github.flinkworkday.pipeline.testing.Option.partition;
import static io.github.flinkworkday.pipeline.testing.Option.since;
import static org.assertj.core.api.Assertions.assertThat;

/** Follows each recipe of the page "Which report do you have?". */
@Tag("thorough")
@OnEachDestination
class RecipesITCase extends ShapesTestBase {

    @Test
    void workersChangedSince() {
        Report workers =
                workers()
                        .add(
                                worker("old", "Clerk")
                                        .with("Changed", Instant.parse("2019-05-05T10:00:00Z")),
                                worker("gone", "Cook"),
                                worker("edited", "Cook"));
        recipe("changed");
        assertThat(check().expect(DONE).text()).contains("does not show what they filter");
        assertThat(run().summary(INSERTED, MARK_AFTER)).isEqualTo("3 " + clock.instant());
        clock.advance(Duration.ofDays(1));
        run();
        workers.delete("gone").update("edited", "Title", "Chef");
        clock.advance(Duration.ofDays(1));
        assertThat(run().summary(UPDATE, READ, UPDATED, DELETED, MARK_AFTER))
                .isEqualTo("increment 1 1 0 " + clock.instant());
        verify().expect(DONE);
        assertThat(tryRun(SWEEP, since("2026-01-01")).expect(WRONG_INPUT).messages())
                .contains("only a sweep of all");
        assertThat(query("SELECT \"Employee_ID\", \"Title\" FROM fin.\"Workers\" ORDER BY 1"))
                .containsExactly("edited Chef", "old Clerk");
        workers.changePrompt("Changed_From", Prompt::ignored);
        assertThat(check().expect(DONE).text()).contains("seems to ignore Changed_From,");
    }

    @Test
    void payrollResultsWithoutAKey() {
        Report results =
                payResults()
                        .add(
                                pay("A", day("01-15"), 5),
                                pay("A", day("01-15"), 5),
                                pay("B", day("03-01"), 7),
                                pay("B", day("03-01"), 7),
                                pay("C", day("03-09"), 9));
        Supplier<List<String>> rows =
                () ->
                        query(
                                "SELECT \"Worker\", \"Paid\", CAST(\"Amount\" AS int) FROM fin.\"Pay_Results\" ORDER BY 1, 2");
        recipe("keyless");
        check().expect(DONE);
        assertThat(run().summary(INSERTED)).isEqualTo("5");
        results.deleteOne(pay("B", day("03-01"), 7))
                .add(pay("C", day("03-09"), 9))
                .deleteOne(pay("A", day("01-15"), 5))
                .add(pay("A", day("03-10"), 5));
        assertThat(run().summary(READ, INSERTED, DELETED)).isEqualTo("4 2 1");
        assertThat(rows.get())
                .containsExactly(
                        "A 01-15 5",
                        "A 01-15 5",
                        "A 03-10 5",
                        "B 03-01 7",
                        "C 03-09 9",
                        "C 03-09 9");
        assertThat(verify().expect(DIFFERENCES).messages()).contains("1 extra");
        assertThat(tryRun(SWEEP).expect(NEEDS_A_PERSON).messages()).contains("deletes.purged");
        recipe("keyless", "deletes.purged: remove");
        assertThat(run(SWEEP).summary(INSERTED, DELETED)).isEqualTo("0 1");
        verify().expect(DONE);
        IntStream.range(0, 20).forEach(n -> results.add(pay("D", day("03-10"), n)));
        run();
        results.hideRows(row -> "D".equals(row.get("Worker")));
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("would delete 20 of the 25");
    }

    @Test
    void monthEndHeadcountForThreeYears() {
        Report headcount =
                headcount()
                        .hire(day("2020-01-01"), worker("A", "Clerk"))
                        .hire(day("2025-12-15"), worker("B", "Cook"))
                        .change(day("02-01"), "A", "Title", "Chef");
        Supplier<List<String>> rows =
                () ->
                        query(
                                "SELECT as_of, \"Employee_ID\", \"Title\" FROM fin.\"Headcount\" WHERE as_of > DATE '2025-11-01' ORDER BY 1, 2");
        recipe("as-of");
        assertThat(check().expect(DONE).text()).contains("There are 36 partitions");
        Result first = run();
        assertThat(first.messages()).contains("Committed");
        assertThat(askedFor("Effective_as_of_Date")).hasSize(36).doesNotHaveDuplicates();
        headcount.hire(day("2025-11-20"), worker("late", "Cook")).terminate(day("02-10"), "B");
        clock.set(day("04-02"));
        editFile("sweep-range: all", "sweep-range: none");
        run();
        assertThat(askedFor("Effective_as_of_Date"))
                .containsExactlyInAnyOrder("2026-02-28", "2026-03-31");
        assertThat(rows.get())
                .containsExactly(
                        "2025-11-30 A Clerk",
                        "2025-12-31 A Clerk",
                        "2025-12-31 B Cook",
                        "01-31 A Clerk",
                        "01-31 B Cook",
                        "02-28 A Chef",
                        "02-28 late Cook",
                        "03-31 A Chef",
                        "03-31 late Cook");
        assertThat(verify().expect(DIFFERENCES).messages()).contains("3 missing");
        assertThat(tryRun(partition("as_of", "2026-01-30")).expect(WRONG_INPUT).messages())
                .contains("no value of as_of");
        assertThat(run(partition("as_of", "2026-01-31")).summary(UPDATE, REQUESTS, INSERTED))
                .isEqualTo("backfill 1 1");
        verify(partition("as_of", "2026-01-31")).expect(DONE);
        assertThat(run(SWEEP).summary(REQUESTS, INSERTED)).isEqualTo("37 2");
        editFile("from: 2023-03-31", "from: 2023-02-01");
        run();
        assertThat(askedFor("Effective_as_of_Date"))
                .containsExactlyInAnyOrder("2023-02-28", "2026-02-28", "2026-03-31");
        headcount.putPrompt(Prompt.asOf("Other"));
        editFile("prompt: Effective_as_of_Date", "prompt: Other");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("changed since the table was loaded", "--full-refresh");
    }

    @Test
    void journalLinesByYearPeriodAndCompany() {
        YearMonth november = YearMonth.of(2025, 11);
        Report periods =
                periods()
                        .addAll(
                                IntStream.range(0, 3)
                                        .mapToObj(november::plusMonths)
                                        .map(ShapesTestBase::period)
                                        .toList())
                        .add(period(YearMonth.of(2199, 1)));
        Report companies = companies().add(ReportRow.of("Company", company("c1")));
        Report lines =
                ledgerLines()
                        .add(
                                line("closed", november, "c1", 1),
                                line("open", november.plusMonths(2), "c1", 2),
                                line("other", november, "c2", 3));
        Supplier<List<String>> rows =
                () ->
                        query(
                                "SELECT \"Line_ID\", year, period, company, CAST(\"Amount\" AS int) FROM fin.\"Ledger_Lines\" ORDER BY 1");
        recipe("periods");
        assertThat(check().expect(DONE).text()).contains("unknown until a run has loaded fin.");
        run();
        assertThat(askedFor("Year", "Period", "Company!WID"))
                .containsExactlyInAnyOrder(
                        "2025 NOVEMBER c1", "2025 DECEMBER c1", "2026 JANUARY c1");
        lines.delete("closed").update("open", "Amount", 4);
        periods.add(period(november.plusMonths(3)));
        companies.add(ReportRow.of("Company", company("c2")));
        run();
        assertThat(askedFor("Period", "Company!WID"))
                .containsExactlyInAnyOrder(
                        "JANUARY c1",
                        "FEBRUARY c1",
                        "NOVEMBER c2",
                        "DECEMBER c2",
                        "JANUARY c2",
                        "FEBRUARY c2");
        companies.deleteOne(ReportRow.of("Company", company("c1")));
        run(SWEEP);
        assertThat(askedFor("Company!WID")).containsOnly("c2");
        assertThat(rows.get())
                .containsExactly(
                        "closed 2025 NOVEMBER c1 1",
                        "open 2026 JANUARY c1 4",
                        "other 2025 NOVEMBER c2 3");
        check().expect(DONE);
        verify().expect(DONE);
    }

    @Test
    void aReportForAnalysts() {
        String longName = "Années_de_service_" + "très_".repeat(10);
        Report details =
                tenant.addReport(
                        Report.named("Worker_Details")
                                .key("Employee_ID")
                                .columns(
                                        Column.text("Employee_ID"),
                                        Column.decimal("Salary"),
                                        Column.decimal("FTE_Percent"),
                                        Column.text("Location"),
                                        Column.text("location"),
                                        Column.text(longName + "A"),
                                        Column.text(longName + "B"),
                                        Column.text("xmin"),
                                        Column.instance("Manager")
                                                .withIdTypes("WID", "Employee_ID"),
                                        Column.group(
                                                "Dependents",
                                                Column.text("FirstName"),
                                                Column.date("Born")))
                                .columns(
                                        IntStream.range(0, 390)
                                                .mapToObj(n -> Column.text("CustomField" + n))
                                                .toArray(Column[]::new))
                                .build());
        details.add(
                ReportRow.of(
                        "Employee_ID",
                        "E1",
                        "Salary",
                        120_000,
                        "FTE_Percent",
                        new BigDecimal("0.75"),
                        "Location",
                        "upper",
                        "location",
                        "lower",
                        longName + "A",
                        "a",
                        longName + "B",
                        "b",
                        "CustomField389",
                        "last",
                        "Manager",
                        Instance.of("The boss", "w9").withId("Employee_ID", "E9"),
                        "Dependents",
                        List.of(
                                ReportRow.of("FirstName", "One", "Born", day("01-05")),
                                ReportRow.of("FirstName", "Two"))));
        recipe("columns");
        boolean views = !destination.isLake();
        if (!views) {
            assertThat(check().expect(NEEDS_A_PERSON).text())
                    .contains("child-views is for warehouses");
            editFile("child-views: true", "child-views: false");
        }
        check().expect(DONE);
        assertThat(run().messages())
                .containsOnlyOnce("can't have their own names")
                .contains("location is now location_2");
        assertThat(
                        query(
                                "SELECT CAST(salary * fte AS int), location, location_2, manager, manager_wid, manager_employee_id, custom_field389 FROM fin.worker_details"))
                .containsExactly("90000 upper lower The boss w9 E9 last");
        assertThat(query("SELECT * FROM fin.worker_details").get(0)).contains(" a b ");

        details.dropColumn("Location")
                .dropColumn("location")
                .addColumn(Column.text("LOCATION_"))
                .update("E1", "LOCATION_", "later");
        editFile("name: fte", "name: share\n" + " ".repeat(16) + "column.employee_id.name: id");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("another field, set column.LOCATION_.name: location_3");
        editFile(
                "name: share",
                "name: share\n" + " ".repeat(16) + "column.LOCATION_.name: location_3");
        assertThat(verify().expect(DIFFERENCES).lines())
                .endsWith("fin.worker_details different E1 location_3");
        assertThat(run().messages()).contains("fte is now share");
        assertThat(
                        query(
                                "SELECT location, location_2, location_3, CAST(share * 100 AS int) FROM fin.worker_details"))
                .containsExactly("upper lower later 75");
        if (views) {
            assertThat(
                            query(
                                    "SELECT id, position, first_name, born FROM fin.worker_details__dependents ORDER BY 2"))
                    .containsExactly("E1 1 One 01-05", "E1 2 Two null");
        }
        Result again = run();
        assertThat(again.summary(UPDATED)).isEqualTo("0");
        assertThat(again.messages()).doesNotContain("is now");
    }

    @Test
    void oneBadRowInAHundredThousand() {
        Report invoices =
                tenant.addReport(
                        Report.named("Invoices")
                                .columns(
                                        Column.text("Invoice_ID"),
                                        Column.date("Issued"),
                                        Column.date("Due"),
                                        Column.decimal("Amount"))
                                .key("Invoice_ID")
                                .prompts(
                                        Prompt.dateFrom("From", "Issued"),
                                        Prompt.dateTo("To", "Issued"))
                                .generatedRows(
                                        100_000,
                                        n ->
                                                ReportRow.of(
                                                        "Invoice_ID",
                                                        "I" + n,
                                                        "Issued",
                                                        day("01-01").plusDays(n / 1500),
                                                        "Amount",
                                                        1),
                                        "Issued")
                                .build());
        ReportRow total = ReportRow.of("Amount", 100_000);
        Supplier<List<String>> rejects =
                () ->
                        query(
                                "SELECT table_name, row_key, column_name, value FROM fin._workday_rejects ORDER BY 3");
        invoices.add(
                ReportRow.of(
                        "Invoice_ID",
                        "year",
                        "Issued",
                        day("01-05"),
                        "Due",
                        Raw.text("20250-01-15")),
                ReportRow.of("Invoice_ID", "fine", "Issued", day("02-05"), "Amount", 3));
        recipe("bad-rows");
        editFile("set-aside", "fail");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("20250-01-15", "column.Due.type", "on-bad-row: set-aside");
        editFile("on-bad-row: fail", "on-bad-row: set-aside");
        invoices.add(total);
        clock.advance(Duration.ofMinutes(1));
        assertThat(run().summary(INSERTED, SET_ASIDE)).isEqualTo("100001 2");
        invoices.update("fine", "Amount", Raw.text("1.0000000000000000001"));
        assertThat(run(SWEEP, between("2026-02-05", "2026-02-05")).summary(DELETED, SET_ASIDE))
                .isEqualTo("0 3");
        assertThat(rejects.get())
                .containsExactly(
                        "Invoices Invoice_ID='fine' Amount 1.0000000000000000001",
                        "Invoices Invoice_ID='year' Due 20250-01-15",
                        "Invoices null Invoice_ID null");
        assertThat(status().expect(DONE).text()).contains(" ok: ", "3 rows are set aside");
        assertThat(verify(between("2026-02-05", "2026-02-05")).expect(DIFFERENCES).lines())
                .contains("fin.Invoices set aside fine Amount")
                .hasSize(2);
        editFile("max: 100", "max: 2");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("bad-rows.max");
        editFile("max: 2", "max: 3");
        invoices.update("year", "Due", "2025-01-15").update("fine", "Amount", 4).deleteOne(total);
        assertThat(run().summary(INSERTED, UPDATED, SET_ASIDE)).isEqualTo("1 1 0");
        assertThat(rejects.get()).isEmpty();
        assertThat(run().summary(REQUESTS)).isEqualTo("1");
    }
}
