package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;

import java.net.http.HttpRequest;
import java.time.LocalDate;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PurgingTest extends TenantFixture {
    @Test
    void aPurgeByAgeIsForGoodAndSparesRowsWithoutADate() {
        journal.add(ReportRow.of("ID", "D"))
                .purgeBefore("Day", LocalDate.of(2025, 3, 10))
                .showAll();
        assertThat(ids("")).isEqualTo("CD");
        assertThatThrownBy(() -> journal.purgeBefore("ID", clock.today()))
                .hasMessageContaining("ID");
    }

    @Test
    void aRetentionFollowsTheClock() {
        journal.purgeAfterDays("Day", 2);
        assertThat(ids("")).isEqualTo("ABC");
        clock.set(LocalDate.of(2025, 3, 12));
        assertThat(ids("")).isEqualTo("C");
    }

    @Test
    void aPersonLeavesEveryReportAndEveryEffectiveDate() {
        LocalDate hired = LocalDate.of(2025, 1, 1);
        Report workers =
                tenant.addReport(
                        Report.named("Workers").columns(Column.text("ID")).key("ID").build());
        workers.hire(hired, ReportRow.of("ID", "A")).hire(hired, ReportRow.of("ID", "B"));
        workers.terminate(hired.plusDays(9), "B");
        tenant.purge("ID", "B");
        assertThat(ids("")).isEqualTo("AC");
        assertThat(workers.tableAsOf(hired)).containsExactly(List.of("A"));
    }

    @Test
    void generatedRowsArePurgedToo() {
        Report generated = SampleReport.payrollJournal().rows(100).generated();
        Report editable = SampleReport.payrollJournal().rows(100).editable();
        for (Report report : List.of(generated, editable)) {
            report.purgeBefore("Journal_Date", LocalDate.of(2025, 2, 1))
                    .purge("Journal_ID", "J00000100");
        }
        assertThat(generated.table()).hasSizeBetween(10, 50).isEqualTo(editable.table());
    }

    @Test
    void theControlInterfacePurges() {
        assertThat(
                        post(
                                "/reports/Journal/purge",
                                "{\"column\": \"Day\", \"before\": \"2025-03-09\"}"))
                .isEqualTo(200);
        assertThat(post("/purge", "{\"column\": \"ID\", \"value\": \"C\"}")).isEqualTo(200);
        assertThat(post("/reports/Journal/purge", "{\"column\": \"Day\", \"before\": \"May\"}"))
                .isEqualTo(400);
        assertThat(ids("")).isEqualTo("B");
    }

    private int post(String path, String body) {
        HttpRequest.Builder request = signedIn(tenant.baseUrl() + "/simulator" + path);
        return send(request.POST(HttpRequest.BodyPublishers.ofString(body))).statusCode();
    }
}
