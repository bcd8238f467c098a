package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Instance;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.Docs;

import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** The reports that the page "Which report do you have?" has recipes for. */
abstract class ShapesTestBase extends PipelineTestBase {
    /** Writes the file of a recipe, with more options for its first report. */
    void recipe(String name, String... options) {
        pipeline(
                recipeText(name)
                        .replaceFirst(
                                "    options:\n",
                                Matcher.quoteReplacement(
                                        "    options:\n" + String.join("\n", options).indent(6))));
    }

    /** As the page prints it, for this tenant. */
    String recipeText(String name) {
        return Docs.example("docs/report-shapes.md", name)
                .replace(
                        "https://wd.example/ccx/service/customreport2/acme/isu/",
                        journal.baseUrl().replace("Journal", ""));
    }

    Report workers() {
        return tenant.addReport(
                Report.named("Workers")
                        .columns(
                                Column.text("Employee_ID"),
                                Column.text("Title"),
                                Column.date("Hired"),
                                Column.dateTime("Changed").notShown())
                        .key("Employee_ID")
                        .stampChanges("Changed")
                        .prompts(
                                Prompt.momentFrom("Changed_From", "Changed"),
                                Prompt.momentTo("Changed_To", "Changed"))
                        .build());
    }

    Report payResults() {
        return tenant.addReport(
                Report.named("Pay_Results")
                        .columns(
                                Column.text("Worker"),
                                Column.date("Paid"),
                                Column.decimal("Amount"))
                        .prompts(Prompt.dateFrom("From", "Paid"), Prompt.dateTo("To", "Paid"))
                        .build());
    }

    Report headcount() {
        return tenant.addReport(
                Report.named("Headcount")
                        .columns(Column.text("Employee_ID"), Column.text("Title"))
                        .key("Employee_ID")
                        .prompts(Prompt.asOf("Effective_as_of_Date"))
                        .build());
    }

    Report ledgerLines() {
        return tenant.addReport(
                Report.named("Ledger_Lines")
                        .columns(
                                Column.text("Line_ID"),
                                Column.decimal("Amount"),
                                Column.text("Y").notShown(),
                                Column.text("P").notShown(),
                                Column.instance("Org").notShown())
                        .key("Line_ID")
                        .prompts(
                                Prompt.value("Year", "Y").required(),
                                Prompt.value("Period", "P").required(),
                                Prompt.instance("Company", "Org").required())
                        .build());
    }

    Report periods() {
        return tenant.addReport(
                Report.named("Periods")
                        .columns(
                                Column.decimal("Year"),
                                Column.text("Period"),
                                Column.date("Starts"))
                        .build());
    }

    Report companies() {
        return tenant.addReport(
                Report.named("Companies")
                        .columns(Column.instance("Company").withIdTypes("WID"))
                        .build());
    }

    static ReportRow worker(String id, String title) {
        return ReportRow.of("Employee_ID", id, "Title", title);
    }

    static ReportRow pay(String worker, LocalDate paid, int amount) {
        return ReportRow.of("Worker", worker, "Paid", paid, "Amount", amount);
    }

    static ReportRow period(YearMonth month) {
        return ReportRow.of(
                "Year",
                month.getYear(),
                "Period",
                month.getMonth().name(),
                "Starts",
                month.atDay(1));
    }

    static Instance company(String wid) {
        return Instance.of("Company " + wid, wid);
    }

    static ReportRow line(String id, YearMonth month, String company, int amount) {
        return ReportRow.of(
                "Line_ID",
                id,
                "Amount",
                amount,
                "Y",
                String.valueOf(month.getYear()),
                "P",
                month.getMonth().name(),
                "Org",
                company(company));
    }

    /** The values of some prompts in each request of the last command that had them. */
    List<String> askedFor(String... prompts) {
        return reportRequests().stream()
                .filter(request -> request.parameter(prompts[0]) != null)
                .map(request -> Stream.of(prompts).map(request::parameter).collect(joining(" ")))
                .toList();
    }
}
