package io.github.flinkworkday.pipeline.testing;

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
public abstract class ShapesTestBase extends PipelineTestBase {
    /** Writes the file of a recipe, with more options for its first report. */
    protected void recipe(String name, String... options) {
        pipeline(
                recipeText(name)
                        .replaceFirst(
                                "    options:\n",
                                Matcher.quoteReplacement(
                                        "    options:\n" + String.join("\n", options).indent(6))));
    }

    /** As the page prints it, for this tenant. */
    protected String recipeText(String name) {
        return Docs.example("docs/report-shapes.md", name)
                .replace(
                        "https://wd.example/ccx/service/customreport2/acme/isu/",
                        journal.baseUrl().replace("Journal", ""));
    }

    protected Report workers() {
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

    protected Report payResults() {
        return tenant.addReport(
                Report.named("Pay_Results")
                        .columns(
                                Column.text("Worker"),
                                Column.date("Paid"),
                                Column.decimal("Amount"))
                        .prompts(Prompt.dateFrom("From", "Paid"), Prompt.dateTo("To", "Paid"))
                        .build());
    }

    protected Report headcount() {
        return tenant.addReport(
                Report.named("Headcount")
                        .columns(Column.text("Employee_ID"), Column.text("Title"))
                        .key("Employee_ID")
                        .prompts(Prompt.asOf("Effective_as_of_Date"))
                        .build());
    }

    protected Report ledgerLines() {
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

    protected Report periods() {
        return tenant.addReport(
                Report.named("Periods")
                        .columns(
                                Column.decimal("Year"),
                                Column.text("Period"),
                                Column.date("Starts"))
                        .build());
    }

    protected Report companies() {
        return tenant.addReport(
                Report.named("Companies")
                        .columns(Column.instance("Company").withIdTypes("WID"))
                        .build());
    }

    protected static ReportRow worker(String id, String title) {
        return ReportRow.of("Employee_ID", id, "Title", title);
    }

    protected static ReportRow pay(String worker, LocalDate paid, int amount) {
        return ReportRow.of("Worker", worker, "Paid", paid, "Amount", amount);
    }

    protected static ReportRow period(YearMonth month) {
        return ReportRow.of(
                "Year",
                month.getYear(),
                "Period",
                month.getMonth().name(),
                "Starts",
                month.atDay(1));
    }

    protected static Instance company(String wid) {
        return Instance.of("Company " + wid, wid);
    }

    protected static ReportRow line(String id, YearMonth month, String company, int amount) {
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
    protected List<String> askedFor(String... prompts) {
        return reportRequests().stream()
                .filter(request -> request.parameter(prompts[0]) != null)
                .map(request -> Stream.of(prompts).map(request::parameter).collect(joining(" ")))
                .toList();
    }
}
