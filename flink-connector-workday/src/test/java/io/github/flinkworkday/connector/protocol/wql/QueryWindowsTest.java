package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Reading;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.WqlQuirk;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class QueryWindowsTest {
    @RegisterExtension
    final Journal journal = new Journal().asQuery("SELECT ID, Posted, Amount FROM Journal");

    @BeforeEach
    void addRows() {
        journal.add("A", "03-01", 1).add("B", "03-01", 2).add("C", "03-09", 4).add("D", "03-10", 8);
    }

    @ParameterizedTest
    @EnumSource(
            value = WqlQuirk.class,
            names = {"NO_CACHE", "EMPTY_IS_LOWEST", "EMPTY_IS_HIGHEST"})
    void withoutAStartOrAnEndEveryRowIsReadOnce(WqlQuirk quirk) {
        journal.tenant.wql().enable(quirk);
        journal.add("undated", null, 0)
                .report
                .add(
                        row("typo", null, 0).with("Posted", LocalDate.of(206, 3, 1)),
                        row("old", null, 0).with("Posted", LocalDate.of(2011, 3, 1)),
                        row("never", null, 0).with("Posted", LocalDate.of(9999, 12, 31)));
        assertThat(Reading.of(journal.set("cursor.start", null), Journal.COLUMNS))
                .isEqualTo(journal.expected());
        assertThat(journal.runs()).hasSizeLessThan(40);
    }

    @ParameterizedTest
    @EnumSource(
            value = WqlQuirk.class,
            names = {"NO_CACHE", "MOMENTS_COMPARE_BY_SECOND", "MOMENTS_IN_UTC"})
    void windowsOfMomentsLoseNoFractionOfASecond(WqlQuirk quirk) {
        journal.tenant.wql().enable(quirk);
        journal.report.clear();
        Instant bound = Instant.parse("2026-03-08T08:00:00Z");
        for (long millis : List.of(-1001L, -1000L, -1L, 0L, 1L, 999L, 1000L)) {
            journal.report.add(
                    row("K" + millis, null, 0).with("Changed", bound.plusMillis(millis)));
        }
        journal.set(
                "wql.query",
                "SELECT ID, Changed AS edited FROM Journal",
                "cursor.column",
                "edited",
                "scan.window-size",
                "1 d");
        assertThat(Reading.of(journal, "ID STRING, edited TIMESTAMP_LTZ(3)"))
                .hasSize(7)
                .doesNotHaveDuplicates();
        assertThat(journal.runs())
                .extracting(Request::query)
                .anyMatch(query -> query.contains("Changed <= '2026-03-08 08:00:00Z'"));
    }

    @Test
    void anOrStaysWithinEachWindow() {
        journal.set(
                "wql.query",
                "SELECT ID, Posted FROM Journal WHERE Amount = 1 OR Amount = 8",
                "scan.window-size",
                "3 d");
        assertThat(Reading.of(journal, "ID STRING, Posted DATE"))
                .containsExactly("A 03-01", "D 03-10");
    }

    @Test
    void groupsByTheCursorAreWholeInTheirWindows() {
        journal.set(
                "wql.query",
                "SELECT Posted, SUM(Amount) AS total, COUNT() AS n FROM Journal GROUP BY Posted",
                "scan.window-size",
                "3 d");
        assertThat(Reading.of(journal, "Posted DATE, total INT, n BIGINT"))
                .containsExactly("03-01 3 2", "03-09 4 1", "03-10 8 1");
    }

    @Test
    void theDataSourcesOwnParametersMayBoundTheCursor() {
        journal.set("cursor.start-prompt", "From", "cursor.end-prompt", "To");
        assertThat(Reading.of(journal, Journal.COLUMNS)).isEqualTo(journal.expected());
        assertThat(journal.runs().get(0).query())
                .endsWith("FROM Journal (From = '2026-03-01', To = '2026-03-07')");
    }

    @Test
    void aPromptReplacesAParameterWhereItStands() {
        journal.asSnapshot()
                .set(
                        "wql.query",
                        "PARAMETERS To = \"2020-01-01\" SELECT ID FROM Journal",
                        "prompt.To",
                        "{date_sub(current_date(), 1)}");
        assertThat(Reading.of(journal, "ID STRING")).containsExactly("A", "B", "C");
    }

    @Test
    void aLongQueryGoesByPost() {
        journal.tenant.wql().enable(WqlQuirk.POST_ANSWERS_201);
        journal.asSnapshot()
                .set(
                        "wql.query",
                        "SELECT ID FROM Journal WHERE ID = 'A'"
                                + " OR Memo = 'say \"\u00e9\"'".repeat(100));
        assertThat(Reading.of(journal, "ID STRING")).containsExactly("A");
        assertThat(journal.runs()).extracting(Request::method).containsExactly("POST");
        journal.tenant.wql().enable(WqlQuirk.POST_FORBIDDEN);
        assertThat(Cluster.errorOf(() -> Reading.of(journal, "ID STRING")))
                .hasMessageContainingAll("scope System", "fewer fields");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "wql.query | SELECT ID, Posted, Amount FROM Journal LIMIT 3 | has a LIMIT",
                "wql.query | SELECT ID, MAX(Posted) AS Posted, SUM(Amount) AS Amount FROM Journal GROUP BY ID | does not GROUP BY the cursor",
                "wql.query | SELECT ID, Posted, Amout FROM Journal | does not select the column Amount, which would read as NULL. Did you mean 'Amout'?",
                "wql.query | SELECT ID, Posted, Amount, Nope FROM Journal | Nope",
                "wql.query | | needs a query in 'wql.query'",
                "prompt.Compny | A | Did you mean 'Company'?",
                "prompt.effectiveAsOfDate | 2026-01-01 | has no parameter 'effectiveAsOfDate'",
                "prompt.a = 1) -- | 1 | no alias of WQL",
                "cursor.column | | 'cursor.start' needs 'cursor.column' too",
                "password | secret | WQL takes no password",
                "url | https://tenant.example/ccx/service/customreport2/acme/isu/Journal | WQL is served at one like",
                "url | https://tenant.example/ccx/api/wql/v1/acme/data?query=x | Put the query in 'wql.query'"
            })
    void refusesWhatWouldGiveAWrongTableInTheWordsOfWql(
            String option, String value, String expected) {
        assertThat(Cluster.errorOf(() -> Reading.of(journal.set(option, value), Journal.COLUMNS)))
                .hasMessageContaining(expected)
                .hasMessageNotContainingAny("XSD", "xsd", "report's prompt");
    }

    @Test
    void aDataSourceThatNeedsAFilterNamesItsChoices() {
        journal.tenant
                .wql()
                .source("Journal")
                .addFilter("large", row -> row.get("ID").equals("D"))
                .requireFilter();
        assertThat(Cluster.errorOf(() -> Reading.of(journal, Journal.COLUMNS)))
                .hasMessageContaining("Set 'prompt.dataSourceFilter' to one of [large]");
        assertThat(Reading.of(journal.set("prompt.dataSourceFilter", "large"), Journal.COLUMNS))
                .containsExactly("D 03-10 8");
    }

    @Test
    void aSplitMayNotCutGroups() {
        journal.asSnapshot()
                .set(
                        "wql.query",
                        "SELECT COUNT() AS n FROM Journal",
                        "split.prompt",
                        "Company",
                        "split.values",
                        "A;B");
        assertThat(Cluster.errorOf(() -> Reading.of(journal, "n BIGINT")))
                .hasMessageContaining("Make that parameter a partition");
    }

    @Test
    void anErrorIsNoEmptyTableWhateverItsStatus() {
        journal.tenant
                .faults()
                .always(
                        Fault.status(200)
                                .body(
                                        "application/json",
                                        "{\"total\":0,\"data\":[],\"error\":\"try later\"}"));
        assertThat(Cluster.errorOf(() -> Reading.of(journal, Journal.COLUMNS)))
                .hasMessageContaining("try later");
        journal.tenant.faults().clear().always(Fault.wqlPromptsNotSecured());
        assertThat(Cluster.errorOf(() -> Reading.of(journal, Journal.COLUMNS)))
                .hasMessageContaining("domains of the data source's parameters");
    }
}
