package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Arrays;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** In streaming mode, which rows count as one, and what replaces a stored row. */
class UpsertsITCase {
    @RegisterExtension final Journal journal = new Journal();
    @RegisterExtension final PollingJob job = new PollingJob();

    @Test
    void textKeysThatAreEqualAsNumbersStayApart() throws Exception {
        journal.add("00420", "03-09", 1)
                .add("420", "03-09", 2)
                .add("900719925474099312", "03-09", 3)
                .add("900719925474099313", "03-09", 4);

        job.start(journal, 2);
        job.client().getJobExecutionResult().get();

        assertThat(job.table())
                .containsExactly(
                        "00420 03-09 1",
                        "420 03-09 2",
                        "900719925474099312 03-09 3",
                        "900719925474099313 03-09 4");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void theGreatestSequenceInOneReportWinsInEitherOrder(int parallelism) throws Exception {
        // The cursor and the order of text both favour the loser. C and D span two windows.
        journal.report.add(
                version("A", "03-02", 10, "new"),
                version("A", "03-03", 9, "old"),
                version("B", "03-03", 9, "old"),
                version("B", "03-02", 10, "new"),
                version("C", "03-02", 10, "new"),
                version("C", "03-09", 9, "old"),
                version("D", "03-02", 9, "old"),
                version("D", "03-09", 10, "new"));
        journal.set("sequence-by", "Version");

        job.start(
                journal.ddl("Version INT, Memo STRING, " + Journal.KEYED),
                "SELECT ID, Memo FROM journal",
                parallelism);
        job.client().getJobExecutionResult().get();

        assertThat(job.table()).containsExactly("A new", "B new", "C new", "D new");
    }

    @Test
    void aShorterGroupReplacesTheStoredOne() throws Exception {
        journal.report
                .addColumn(Column.group("Lines_group", Column.text("Account")))
                .add(
                        row("A", "03-09", 1).with("Lines_group", lines("cash", "tax")),
                        row("B", "03-09", 2).with("Lines_group", lines("rent")),
                        row("C", "03-09", 3));
        journal.set("scan.poll-interval", "10 ms");
        job.start(
                journal.ddl("Lines_group ARRAY<ROW<Account STRING>>, " + Journal.KEYED),
                "SELECT ID, Lines_group FROM journal",
                2);
        job.awaitTable(List.of("A [+I[cash], +I[tax]]", "B [+I[rent]]", "C null"));

        journal.report.update("A", "Lines_group", lines("cash")).update("B", "Lines_group", null);

        job.awaitTable(List.of("A [+I[cash]]", "B null", "C null"));
    }

    @Test
    void awkwardNamesWorkInALaterUpdate() throws Exception {
        Report report =
                journal.tenant.addReport(
                        Report.named("Awkward")
                                .columns(
                                        Column.text("costCenter"),
                                        Column.date("Date"),
                                        Column.text("Order"),
                                        Column.decimal("Value"),
                                        Column.text("Cost-Type"))
                                .key("costCenter")
                                .prompts(
                                        Prompt.dateFrom("From", "Date"),
                                        Prompt.dateTo("To", "Date"))
                                .row("c1", day("03-09"), "o1", 1, "fixed")
                                .build());
        journal.set("url", report.url(), "cursor.column", "Date", "scan.poll-interval", "10 ms");
        job.start(
                journal.ddl(
                        "costCenter STRING PRIMARY KEY NOT ENFORCED, `Date` DATE, `Order` STRING, `Value` INT, `Cost-Type` STRING"),
                "SELECT costCenter AS ID, `Date`, `Order`, `Value`, `Cost-Type` FROM journal",
                2);
        job.awaitTable(List.of("c1 03-09 o1 1 fixed"));
        job.awaitThat(() -> assertThat(journal.windows()).contains("03-09..03-10"));

        report.update("c1", stored -> stored.with("Value", 2).with("Cost-Type", "variable"))
                .add(ReportRow.of("costCenter", "c2", "Date", day("03-10"), "Order", "o2"));

        job.awaitTable(List.of("c1 03-09 o1 2 variable", "c2 03-10 o2 null null"));
        job.awaitThat(() -> assertThat(journal.windows()).endsWith("03-10..03-10"));
    }

    private static ReportRow version(String id, String monthAndDay, int version, String memo) {
        return row(id, monthAndDay, 0).with("Version", version).with("Memo", memo);
    }

    private static List<ReportRow> lines(String... accounts) {
        return Arrays.stream(accounts).map(account -> ReportRow.of("Account", account)).toList();
    }
}
