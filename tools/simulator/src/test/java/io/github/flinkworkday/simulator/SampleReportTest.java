package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class SampleReportTest extends TenantFixture {
    @ParameterizedTest
    @EnumSource(Format.class)
    void generatedAndEditableReportsAnswerAlike(Format format) {
        Random random = new Random(format.ordinal());
        for (SampleReport sample : List.of(SampleReport.payrollJournal(), SampleReport.workers())) {
            // March has a change of the clocks.
            sample.rows(400).between(LocalDate.of(2025, 3, 1), LocalDate.of(2025, 3, 20));
            Report held = sample.editable();
            Report generated = sample.generated();
            for (int round = 0; round < 4; round++) {
                LocalDate from = LocalDate.of(2025, 2, 27).plusDays(random.nextInt(15));
                String query =
                        "?format="
                                + format.parameter
                                + "&Date_Start="
                                + from
                                + "&Date_End="
                                + from.plusDays(random.nextInt(15))
                                + (round == 1 ? "&Company!Company_ID=C02" : "")
                                + (round == 2 ? "&Changed_To=2025-03-09T20:00:00Z" : "");
                if (round == 3) {
                    List.of(held, generated)
                            .forEach(report -> report.changePrompt("Date_End", Prompt::exclusive));
                }
                assertThat(get(tenant.addReport(generated).baseUrl() + query).body())
                        .isEqualTo(get(tenant.addReport(held).baseUrl() + query).body());
            }
        }
    }

    @Test
    void largeResponsesHoldExactlyTheReportsRows() {
        for (SampleReport sample : List.of(SampleReport.payrollJournal(), SampleReport.workers())) {
            Report report = tenant.addReport(sample.rows(1500).generated());
            List<Map<String, Object>> sent = entries(report.url());
            List<ReportRow> rows = report.rows();
            assertThat(sent).hasSize(1500);
            for (int i = 0; i < rows.size(); i++) {
                assertThat(sent.get(i).keySet()).isEqualTo(rows.get(i).toMap().keySet());
                for (Map.Entry<String, Object> field : sent.get(i).entrySet()) {
                    Object read =
                            TypedValues.typed(
                                    Column.find(report.columns(), field.getKey()),
                                    field.getValue());
                    assertThat(TypedValues.plain(read))
                            .isEqualTo(TypedValues.plain(rows.get(i).get(field.getKey())));
                }
            }
        }
    }

    @Test
    void samplesHaveTheirDocumentedShape() throws IOException {
        Report payroll = SampleReport.payrollJournal().editable();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        payroll.writeTo(bytes, Format.JSON);
        assertThat(bytes.size() / 1000).isBetween(550, 650);
        assertThat(payroll.columns()).hasSize(17);
        assertThat(payroll.row("J00000001").get("Journal_Date"))
                .isEqualTo(LocalDate.of(2025, 1, 1));
        assertThat(payroll.row("J00001000").get("Journal_Date"))
                .isEqualTo(LocalDate.of(2025, 2, 12));
        assertThat(payroll.rows())
                .isEqualTo(SampleReport.payrollJournal().generated().rows())
                .isNotEqualTo(SampleReport.payrollJournal().seed(2).generated().rows());
        Report workers = SampleReport.workers().generated();
        assertThat(workers.columns())
                .hasSize(60)
                .extracting(Column::type)
                .contains(Column.Type.values());
        assertThat(workers.rows().stream().mapToInt(row -> row.toMap().size()).sum() / 1000)
                .isBetween(18, 21);
    }

    @Test
    void aWindowOfABillionRowsIsFoundWithoutAScan() {
        AtomicLong computed = new AtomicLong();
        Report huge =
                tenant.addReport(
                        Report.named("Huge")
                                .columns(Column.date("Day"))
                                .prompts(Prompt.dateFrom("From", "Day"), Prompt.dateTo("To", "Day"))
                                .generatedRows(
                                        1_000_000_000,
                                        index -> {
                                            computed.incrementAndGet();
                                            return ReportRow.of(
                                                    "Day", LocalDate.ofEpochDay(index / 10));
                                        },
                                        "Day")
                                .build());
        assertThat(entries(huge.url() + "&From=2025-01-01&To=2025-01-02")).hasSize(20);
        assertThat(computed.get()).isLessThan(100);
    }

    @Test
    void aResponseLargerThanAnyHeapStartsToStream() throws Exception {
        Report huge =
                tenant.addReport(SampleReport.payrollJournal().rows(1_000_000_000).generated());
        try (InputStream body =
                CLIENT.send(signedIn(huge.url()).build(), HttpResponse.BodyHandlers.ofInputStream())
                        .body()) {
            assertThat(body.readNBytes(1_000_000)).hasSize(1_000_000);
        }
        assertThat(tenant.awaitAnswer(1).rows()).isEqualTo(1_000_000_000);
    }

    @Test
    void generatedRowsCanBeAddedToButNotChanged() {
        SampleReport sample = SampleReport.payrollJournal();
        Report report =
                tenant.addReport(sample.generated())
                        .add(sample.row(5000, LocalDate.of(2025, 3, 1)));
        assertThat(entries(report.url() + "&Date_Start=2025-02-13"))
                .extracting(row -> row.get("Journal_ID"))
                .containsExactly("J00005000");
        assertThatThrownBy(() -> report.delete("J00000001"))
                .hasMessageContaining("Use an editable report");
    }

    @Test
    void aColumnDroppedFromGeneratedRowsIsNeitherSentNorListed() {
        Report report =
                tenant.addReport(SampleReport.payrollJournal().rows(1).generated())
                        .dropColumn("Amount");
        assertThat(entries(report.url()).get(0))
                .containsKey("Journal_ID")
                .doesNotContainKey("Amount");
        assertThat(report.rows().get(0).toMap().keySet())
                .isEqualTo(entries(report.url()).get(0).keySet());
    }

    @Test
    void shuffledRowsAreTheSameRowsInAnotherOrder() {
        SampleReport sample = SampleReport.payrollJournal().rows(60);
        for (Report report : List.of(sample.editable(), sample.generated())) {
            List<Map<String, Object>> ordered = entries(tenant.addReport(report).url());
            List<Map<String, Object>> shuffled = entries(report.enable(Quirk.SHUFFLED_ROWS).url());
            assertThat(shuffled)
                    .containsExactlyInAnyOrderElementsOf(ordered)
                    .isNotEqualTo(ordered)
                    .isNotEqualTo(entries(report.url()));
        }
    }
}
