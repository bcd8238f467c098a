package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class HttpTest extends TenantFixture {
    @Test
    void theLogShowsWhatWasAsked() {
        Report report =
                tenant.addReport(
                        Report.named("Pay+Time")
                                .owner("ISU Finance")
                                .columns(Column.text("ID"))
                                .row("A")
                                .build());
        get(
                report.url()
                        + "&Org=R%26D+%2B+Ops&Org=2&Type!WID=a1!b2&From=2025-03-09-08:00&password=CANARY");
        Request request = tenant.awaitAnswer(1);
        assertThat(request.rawPath())
                .isEqualTo("/ccx/service/customreport2/acme/ISU%20Finance/Pay%2BTime");
        assertThat(request.path()).endsWith("/ISU Finance/Pay+Time");
        assertThat(request.report()).isEqualTo("Pay+Time");
        assertThat(request.parameters())
                .containsEntry("Org", List.of("R&D + Ops", "2"))
                .containsEntry("Type!WID", List.of("a1!b2"));
        assertThat(request.date("From")).isEqualTo(LocalDate.of(2025, 3, 9));
        assertThat(request.header("Authorization")).isEqualTo("Basic ***");
        assertThat(request.time()).isEqualTo(clock.instant());
        assertThat(request.toString()).endsWith("password=*** -> 200, 1 row");
        assertThat(tenant.clearRequests().requests()).isEmpty();
    }

    @Test
    void wrongAddressesGetWorkdaysAnswers() {
        assertThat(get(journal.url().replace("acme", "other")).statusCode()).isEqualTo(503);
        assertThat(get(journal.url().replace("Journal", "journal")).statusCode()).isEqualTo(404);
        assertThat(get(journal.baseUrl() + "?format=pdf").statusCode()).isEqualTo(400);
        tenant.removeReport(journal);
        assertThat(status("")).isEqualTo(404);
    }

    @Test
    void malformedRequestsAreRefused() throws IOException {
        assertThat(exchange("GET /ISU Finance HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("%20");
        assertThat(exchange("GET /?a=100% HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("%25");
        assertThat(exchange("GET /?a=" + "x".repeat(40_000) + " HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 431");
        assertThat(exchange("POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"))
                .startsWith("HTTP/1.1 413");
    }

    @Test
    void httpsUsesTheGivenKeyStore(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("tenant.p12");
        List<String> keytool =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "keytool")
                                        .toString(),
                                "-keystore",
                                store.toString()));
        keytool.addAll(
                List.of(
                        "-genkeypair -keyalg EC -dname CN=tenant -ext san=ip:127.0.0.1 -storepass changeit -J-XX:TieredStopAtLevel=1"
                                .split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(store.toFile(), "changeit".toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        try (Tenant secure = Tenant.builder().https(store, "changeit").start()) {
            secure.limits().latency(Duration.ofMillis(5), Duration.ZERO);
            HttpRequest request = signedIn(secure.addReport(journal).url()).build();
            HttpClient client = HttpClient.newBuilder().sslContext(context).build();
            assertThat(request.uri()).hasScheme("https");
            assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).body())
                    .isEqualTo(WHOLE);
            secure.faults().always(Fault.cutMidRow());
            assertThatThrownBy(() -> client.send(request, HttpResponse.BodyHandlers.ofString()))
                    .isInstanceOf(IOException.class);
        }
        assertThatThrownBy(() -> Tenant.builder().https(store, "wrong"))
                .hasMessageContaining("Can't open the key store");
    }

    @Test
    void connectionsAreClosedWithOrWithoutAWord() throws IOException {
        // An exchange ends only when the tenant closes the connection.
        String keepingAlive = journalRequest().replace("Connection: close\r\n", "");

        tenant.closeConnections(Closing.ANNOUNCED);
        assertThat(exchange(keepingAlive)).contains("Connection: close", WHOLE);
        tenant.closeConnections(Closing.SILENT);
        assertThat(exchange(keepingAlive)).contains(WHOLE).doesNotContain("Connection:");
        tenant.closeConnections(Closing.NEVER).closeIdleConnections(Duration.ofMillis(20));
        assertThat(exchange(keepingAlive + keepingAlive).split("HTTP/1.1 200")).hasSize(3);
    }

    @Test
    void workdaysOwnReportsHaveNoOwner() {
        Report leave =
                tenant.addReport(
                        Report.named("All_Leave")
                                .standard()
                                .columns(Column.text("ID"))
                                .row("A")
                                .build());

        assertThat(leave.baseUrl())
                .isEqualTo(tenant.baseUrl() + "/ccx/service/systemreport2/acme/All_Leave");
        assertThat(entries(leave.url())).hasSize(1);
        assertThat(get(leave.url().replace("acme", "other")).statusCode()).isEqualTo(503);
    }
}
