package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

/** An update that fails emits none of its response, keeps the mark, and can be made up for. */
class FailingUpdateTest {
    @RegisterExtension final Journal journal = new Journal().set("http.max-retries", "0");
    @RegisterExtension final SteppedSource source = new SteppedSource();

    /** The next response begins with good rows on both bounds, and B would move the mark. */
    @BeforeEach
    void loadUpToTheNinth() throws Exception {
        journal.report.addColumn(Column.text("Line")).add(line("A", "03-09"));
        source.start(journal, Journal.COLUMNS + ", Line STRING", List.of("ID", "Line"));
        assertThat(source.takeRows()).containsExactly("A");
        journal.report.add(line("B", "03-10"));
        journal.tenant.gzip(false).clearRequests();
    }

    @Test
    void onARowBeforeTheWindow() throws Exception {
        journal.report.changePrompt("From", Prompt::ignored).add(line("bad", "01-02"));

        failsTwiceSaying("2026-03-09 to 2026-03-10", "2026-01-02", "the prompts From and To");
    }

    @Test
    void onARowAfterTheWindow() throws Exception {
        journal.report.changePrompt("To", Prompt::ignored).add(line("bad", "11-30"));

        failsTwiceSaying("2026-03-09 to 2026-03-10", "2026-11-30", "the prompts From and To");
    }

    @Test
    void onARowThatLacksAPartOfItsKey() throws Exception {
        journal.report.add(line("bad", "03-10").with("Line", null));

        failsTwiceSaying("key column Line");
    }

    @Test
    void onTextInADecimalColumn() throws Exception {
        journal.report.add(line("bad", "03-10").with("Amount", Raw.text("n/a")));

        failsTwiceSaying("ID='bad'", "Amount", "DECIMAL(18, 2)", "'n/a'");
    }

    static List<Arguments> brokenAnswers() {
        return List.of(
                arguments(
                        Fault.status(200).body("text/html", "<html>Busy</html>"), "200 (text/html"),
                arguments(Fault.emptyBody(), "200 ("),
                arguments(
                        Fault.status(200).body("application/json", "{\"error\":\"busy\"}"),
                        "200 (application/json"),
                arguments(Fault.status(503).header("Retry-After", "1"), "503 (text/plain"),
                arguments(Fault.cutBetweenRows().afterRows(2), "the connection to"),
                arguments(Fault.cutBetweenRows().afterRows(2).cleanly(), "200 (application/json"));
    }

    @ParameterizedTest
    @MethodSource("brokenAnswers")
    void onABrokenAnswerWithNoRetryLeft(Fault fault, String words) throws Exception {
        // Long enough for the decoder to have begun on the rows when the body breaks off.
        journal.report.updateWhere(row -> true, row -> row.with("Memo", "x".repeat(100_000)));
        journal.report.add(line("bad", "03-10"));
        journal.tenant.faults().next(2, fault);

        failsTwiceSaying("after 1 attempt", words);
    }

    private void failsTwiceSaying(String... words) throws Exception {
        assertThat(errorOf(source::poll)).hasMessageContainingAll(words);
        assertThat(source.mark()).isEqualTo(Point.of(day("03-09")));
        assertThat(errorOf(source::restore)).hasMessageContainingAll(words);
        assertThat(source.mark()).isEqualTo(Point.of(day("03-09")));
        assertThat(source.takeRows()).isEmpty();

        journal.report.delete("bad");
        source.restore();

        assertThat(journal.windows()).hasSize(3).containsOnly("03-09..03-10");
        assertThat(source.takeRows()).containsExactly("A", "B");
        assertThat(source.mark()).isEqualTo(Point.of(day("03-10")));
    }

    private static ReportRow line(String id, String monthAndDay) {
        return Journal.row(id, monthAndDay, 1).with("Line", "1");
    }
}
