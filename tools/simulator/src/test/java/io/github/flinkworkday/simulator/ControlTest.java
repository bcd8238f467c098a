package io.github.flinkworkday.simulator;

import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class ControlTest extends TenantFixture {
    private static final String ROWS = "/reports/Journal/rows";

    @Test
    void rowsAreEdited() {
        change(
                "POST",
                ROWS,
                "[{\"ID\": \"D/1\", \"Amount\": 12345678901234567.890}, {\"ID\": \"E\"}]");
        change("PUT", ROWS, "{\"ID\": \"A\", \"Amount\": {\"raw\": \"n/a\"}}");
        change("PATCH", ROWS + "/B", "{\"Day\": null, \"Amount\": \"5\"}");
        change("PATCH", ROWS + "/D%2F1", "{\"Day\": \"2025-01-01\"}");
        change("DELETE", ROWS + "/C", "");
        List<Map<String, Object>> expected =
                List.of(
                        Map.of("ID", "A", "Amount", "n/a"),
                        Map.of("ID", "B", "Amount", "5"),
                        Map.of("ID", "D/1", "Day", "2025-01-01", "Amount", "12345678901234567.890"),
                        Map.of("ID", "E"));
        assertThat(entries(journal.url())).isEqualTo(expected);
        assertThat(list(ROWS)).isEqualTo(expected);
        assertThat(list("/reports"))
                .containsExactly(Map.of("name", "Journal", "url", journal.url(), "rows", 4));
    }

    @Test
    void structuredValuesAreTaken() {
        journal.addColumn(Column.money("Pay"))
                .addColumn(Column.multiInstance("Tags"))
                .addColumn(Column.group("Lines", Column.decimal("N")));
        change(
                "PATCH",
                ROWS + "/A",
                """
                {"Pay": {"amount": 5, "currency": "EUR"}, "Lines": [{"N": 1}],
                 "Tags": ["X", {"descriptor": "Y", "wid": "y"}]}""");
        assertThat(journal.row("A").toMap())
                .containsEntry("Pay", Money.of("5", "EUR"))
                .containsEntry("Tags", List.of(Instance.of("X"), Instance.of("Y", "y")))
                .containsEntry("Lines", List.of(ReportRow.of("N", BigDecimal.ONE)));
    }

    @Test
    void faultsAreScriptedAndLogged() {
        change(
                "POST",
                "/faults",
                "{\"status\": 429, \"headers\": {\"Retry-After\": 2}, \"body\": \"busy\"}");
        change(
                "POST",
                "/faults",
                "{\"fault\": \"cut-between-rows\", \"afterRows\": 0, \"cleanly\": true, \"framing\": \"until-close\"}");
        change("POST", "/faults", "{\"fault\": \"stall-mid-body\"}");
        change("POST", "/faults", "{\"status\": 502, \"share\": 1}");
        assertThat(get(journal.url()).headers().firstValue("Retry-After")).contains("2");
        assertThat(get(journal.url()).body()).isEqualTo("{\"Report_Entry\":[");
        CompletableFuture<HttpResponse<String>> stalled = getLater();
        tenant.faults().awaitStalled(1);
        change("POST", "/faults/release", "");
        assertThat(stalled.join().body()).isEqualTo(WHOLE);
        status("");
        change("DELETE", "/faults", "");
        change("PUT", "/password", "{\"password\": \"CANARY\"}");
        status("");
        assertThat(tenant.signIn().password()).isEqualTo("CANARY");
        assertThat(list("/requests"))
                .extracting(request -> request.get("status"))
                .containsExactly(429, 200, 200, 502, 200);
        change("DELETE", "/requests", "");
        assertThat(list("/requests")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "/reports/Journl/rows|{}|There are [Journal]",
                ROWS + "|{ID: 1}|not valid JSON",
                ROWS + "|``|not valid JSON",
                ROWS + "|null|not null",
                ROWS + "|[null]|can't hold null",
                ROWS + "|[{\"ID\": \"X\"}, {\"Dya\": 1}]|no column Dya",
                ROWS + "|{\"Amount\": 1e999999999}|does not fit",
                ROWS + "|{\"ID\": {}}|does not fit",
                "/faults|{\"fault\": \"slow\"}|one of [cut-between-rows",
                "/faults|{\"status\": 503, \"time\": 2}|no field time",
                "/faults|{\"status\": \"x\"}|a whole number",
                "/faults|{\"share\": 30}|between 0 and 1",
                "/faults|{\"status\": 503, \"seed\": 2}|needs a share",
                "/faults|{\"status\": 500, \"headers\": {\"A\": \"b\\nc\"}}|one line",
                "/faults|{\"status\": 500, \"cleanly\": true}|Only a cut"
            })
    void mistakesAreExplainedAndChangeNothing(String path, String body, String message) {
        HttpResponse<String> response = control("POST", path, body);
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains(message);
        assertThat(get(journal.url()).body()).isEqualTo(WHOLE);
    }

    @Test
    void aHugeReportIsNotListed() {
        Report huge = tenant.addReport(SampleReport.workers().rows(100_001).generated());
        assertThat(control("GET", "/reports/Workers/rows", "").body())
                .contains("more than 100000 rows", huge.url());
    }

    @Test
    void webPagesAreRefused() throws IOException {
        for (String headers : List.of("Host: localhost\r\nOrigin: null", "Host: page.invalid")) {
            assertThat(
                            exchange(
                                    "DELETE /simulator"
                                            + ROWS
                                            + "/A HTTP/1.1\r\nConnection: close\r\n"
                                            + headers
                                            + "\r\n\r\n"))
                    .startsWith("HTTP/1.1 403");
        }
        assertThat(ids("")).isEqualTo("ABC");
    }

    @Test
    void theManualListsWhatTheInterfaceDoes() {
        assertThat(control("GET", "", "").body())
                .isEqualTo(Docs.example("docs/simulator.md", "control"));
        assertThat(control("GET", "/nothing", "").statusCode()).isEqualTo(404);
    }

    private List<Map<String, Object>> list(String path) {
        return objects(Json.read(control("GET", path, "").body().getBytes(UTF_8)));
    }

    private void change(String method, String path, String body) {
        assertThat(control(method, path, body).body()).isEqualTo("Done.\n");
    }

    private HttpResponse<String> control(String method, String path, String body) {
        return send(
                HttpRequest.newBuilder(URI.create(tenant.baseUrl() + "/simulator" + path))
                        .method(method, HttpRequest.BodyPublishers.ofString(body)));
    }
}
