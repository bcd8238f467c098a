package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.row.packing.Limits;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Raw;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

class CutCsvTest {
    private static final List<String> ALL = List.of("A", "B", "C", "D");

    @RegisterExtension
    final Journal journal =
            new Journal()
                    .add("A", "03-02", 1)
                    .add("B", "03-03", 2)
                    .add("C", "03-04", 3)
                    .add("D", "03-09", 4);

    CutCsvTest() {
        journal.set("url", journal.report.url(Format.CSV));
    }

    @Test
    void aWholeResponseCostsOneMoreRead() {
        journal.report.enable(Quirk.SHUFFLED_ROWS);

        assertThat(journal.inspect(Journal.COLUMNS)).containsExactlyInAnyOrderElementsOf(ALL);
        assertThat(journal.runs()).hasSize(2);
    }

    /** Each number is the rows after which one response ends, and 4 a whole one. */
    @ParameterizedTest
    @ValueSource(strings = {"2", "0", "4 2", "1 2", "2 1", "4 1 2", "2 4 2"})
    void responsesThatEndEarlyLoseNoRow(String cuts) {
        for (String rows : cuts.split(" ")) {
            journal.tenant
                    .faults()
                    .next(
                            rows.equals("4")
                                    ? Fault.none()
                                    : Fault.cutBetweenRows()
                                            .afterRows(Long.parseLong(rows))
                                            .cleanly());
        }

        assertThat(journal.inspect(Journal.COLUMNS)).isEqualTo(ALL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Posted,Amount,ID\n2026-03-02,1,A\n2026-03-03,2,Ha",
                "ID,Amount,Posted\nA,1,2026-03-02\nB,2,2026-0"
            })
    void halfALastValueIsNeitherLoadedNorBlamed(String cut) {
        journal.tenant.faults().next(Fault.status(200).body("text/csv", cut));

        assertThat(journal.inspect(Journal.COLUMNS)).isEqualTo(ALL);
    }

    @Test
    void aValueThatDoesNotFitInBothReadsIsAnError() {
        journal.report.update("A", "Amount", Raw.text("n/a"));

        assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                .hasMessageContainingAll("ID='A'", "'n/a'");
    }

    @Test
    void aResponsePastALimitIsNotAskedForAgain() {
        String body =
                "ID,Amount,Posted\n" + "x".repeat(Limits.FIELD_LENGTH + 1) + ",1,2026-03-02\n";
        journal.tenant.faults().always(Fault.status(200).body("text/csv", body));

        assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                .hasMessageContaining("past a limit");
        assertThat(journal.runs()).hasSize(1);
    }

    @Test
    void aReportThatGrowsWithEveryRequestIsRead() {
        journal.tenant.beforeRequest(request -> journal.add("N" + request.number(), "03-05", 1));

        assertThat(journal.inspect(Journal.COLUMNS))
                .containsExactly("A", "B", "C", "D", "N1", "N2", "N3");
    }

    @Test
    void responsesThatNeverAgreeStopTheRead() {
        IntStream.range(0, 9).forEach(i -> journal.add("N" + i, "03-05", 1));
        journal.set("http.max-retries", "0")
                .tenant
                .beforeRequest(request -> journal.report.delete("N" + request.number()));

        assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                .hasMessageContainingAll("may be cut short", "format=json");
    }
}
