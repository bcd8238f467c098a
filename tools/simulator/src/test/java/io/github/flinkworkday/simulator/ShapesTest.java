package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Reports whose prompts act on something that is no column, and those without a key. */
class ShapesTest extends TenantFixture {
    private static final LocalDate JANUARY = LocalDate.of(2025, 1, 31);
    private static final LocalDate FEBRUARY = LocalDate.of(2025, 2, 28);

    private final Report workers =
            tenant.addReport(
                    Report.named("Workers")
                            .columns(
                                    Column.text("ID"),
                                    Column.text("Title"),
                                    Column.dateTime("Changed").notShown())
                            .key("ID")
                            .stampChanges("Changed")
                            .prompts(Prompt.momentFrom("Since", "Changed"))
                            .row("A", "Clerk", "2025-01-01T00:00:00Z")
                            .row("B", "Cook", null)
                            .build());
    private final Report headcount =
            tenant.addReport(
                    Report.named("Headcount")
                            .columns(Column.text("ID"), Column.text("Title"), Column.text("Site"))
                            .key("ID")
                            .prompts(Prompt.asOf("On"))
                            .build());

    @Test
    void aFieldThatIsNotShownFiltersButIsInNoAnswer() {
        assertThat(entries(workers.url() + "&Since=2025-02-01T00:00:00Z"))
                .containsExactly(Map.of("ID", "B", "Title", "Cook"));
        for (String query : List.of("?format=csv", "", "?xsd", "?xsds")) {
            assertThat(get(workers.baseUrl() + query).body())
                    .contains("Title")
                    .doesNotContain("Changed");
        }
        assertThat(workers.table()).containsExactly(List.of("A", "Clerk"), List.of("B", "Cook"));
        assertThat(workers.table("Changed")).contains(List.of(clock.instant()));
    }

    @Test
    void eachRealChangeIsStampedUnlessItGivesItsOwnTime() {
        Instant start = clock.instant();
        clock.advance(Duration.ofHours(1));
        workers.update("A", "Title", "Chef")
                .update("B", "Title", "Cook")
                .add(ReportRow.of("ID", "C"), ReportRow.of("ID", "D", "Changed", start));
        assertThat(workers.table("ID", "Changed"))
                .containsExactly(
                        List.of("A", clock.instant()),
                        List.of("B", start),
                        List.of("C", clock.instant()),
                        List.of("D", start));
        clock.advance(Duration.ofHours(1));
        workers.put(workers.row("B").with("Title", "Chef"))
                .updateWhere(row -> "C".equals(row.get("ID")), row -> row.with("Title", "Cook"));
        assertThat(entries(workers.url() + "&Since=" + clock.instant()))
                .extracting(row -> row.get("ID"))
                .containsExactly("B", "C");
    }

    @Test
    void aRetroactiveChangeHoldsUntilTheNextChangeOfItsField() {
        headcount
                .hire(
                        JANUARY.minusDays(9),
                        ReportRow.of("ID", "A", "Title", "Clerk", "Site", "North"))
                .change(FEBRUARY, "A", "Title", "Chef")
                .change(JANUARY, "A", "Title", "Cook")
                .change(JANUARY, "A", "Site", "South");
        assertThat(entries(headcount.url() + "&On=2025-01-01")).isEmpty();
        assertThat(headcount.tableAsOf(JANUARY.minusDays(1)))
                .containsExactly(List.of("A", "Clerk", "North"));
        assertThat(entries(headcount.url() + "&On=2025-01-31-08:00"))
                .containsExactly(Map.of("ID", "A", "Title", "Cook", "Site", "South"));
        assertThat(headcount.renameColumn("Site", "Place").table("Title", "Place"))
                .containsExactly(List.of("Chef", "South"));
    }

    @Test
    void aTerminationDropsLaterChangesButNoRehire() {
        headcount
                .hire(JANUARY.minusDays(9), ReportRow.of("ID", "A", "Title", "Clerk"))
                .change(FEBRUARY, "A", "Title", "Chef")
                .terminate(FEBRUARY.plusDays(1), "A")
                .hire(clock.today(), ReportRow.of("ID", "A", "Title", "Cook"))
                .terminate(JANUARY, "A");
        assertThat(headcount.tableAsOf(JANUARY.minusDays(1), "Title"))
                .containsExactly(List.of("Clerk"));
        assertThat(headcount.tableAsOf(JANUARY)).isEmpty();
        assertThat(headcount.tableAsOf(FEBRUARY)).isEmpty();
        assertThat(entries(headcount.url())).containsExactly(Map.of("ID", "A", "Title", "Cook"));
        assertThatThrownBy(() -> headcount.change(FEBRUARY, "A", "Title", "Clerk"))
                .hasMessageContaining("in effect on 2025-02-28");
        assertThat(get(headcount.url() + "&On=soon").statusCode()).isEqualTo(400);
        assertThat(entries(headcount.changePrompt("On", Prompt::ignored).url() + "&On=2025-01-31"))
                .hasSize(1);
    }

    @Test
    void identicalRowsComeAndGoOneByOne() {
        Report pay =
                tenant.addReport(
                        Report.named("Pay")
                                .columns(Column.decimal("Amount"))
                                .row(5)
                                .row(5)
                                .row(6)
                                .build());
        pay.add(ReportRow.of("Amount", 5))
                .deleteOne(ReportRow.of("Amount", 5))
                .deleteOne(ReportRow.of("Amount", 6));
        assertThat(entries(pay.url()))
                .containsExactly(Map.of("Amount", "5"), Map.of("Amount", "5"));
        assertThatThrownBy(() -> pay.deleteOne(ReportRow.of("Amount", 6)))
                .hasMessageContaining("has no row");
    }

    @Test
    void aBadRowAmongGeneratedOnesCanBeMended() {
        Report many = tenant.addReport(SampleReport.payrollJournal().rows(3).generated());
        many.add(
                ReportRow.of("Journal_ID", "X", "Journal_Date", Raw.text("20250-01-15")),
                ReportRow.of("Amount", 7));
        assertThat(get(many.url()).body()).contains("\"20250-01-15\"", "{\"Amount\":\"7\"}");
        many.update("X", "Journal_Date", "2025-01-15").deleteOne(ReportRow.of("Amount", 7));
        assertThat(entries(many.url()))
                .hasSize(4)
                .last()
                .isEqualTo(Map.of("Journal_ID", "X", "Journal_Date", "2025-01-15"));
    }

    @Test
    void theSchemaTypesPromptsAndListsIdTypes() {
        journal.addColumn(Column.instance("Org").withIdTypes("WID", "Code").notShown())
                .putPrompt(Prompt.instance("Company", "Org").required())
                .putPrompt(Prompt.value("Sum", "Amount"))
                .putPrompt(Prompt.asOf("On"));
        assertThat(get(journal.baseUrl() + "?xsd").body())
                .contains(
                        "name=\"Company\" type=\"wd:CompanyObjectType\" minOccurs=\"1\" maxOccurs=\"unbounded\"",
                        "value=\"Code\"",
                        "name=\"Sum\" type=\"xsd:decimal\" minOccurs=\"0\"",
                        "name=\"On\" type=\"xsd:date\"");
    }
}
