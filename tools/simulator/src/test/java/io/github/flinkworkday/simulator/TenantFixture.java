package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.AfterEach;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** A fresh tenant with a three-row journal, and a client for it. */
abstract class TenantFixture {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final String WHOLE =
            "{\"Report_Entry\":[{\"ID\":\"A\",\"Day\":\"2025-03-08\",\"Amount\":\"1\"},"
                    + "{\"ID\":\"B\",\"Day\":\"2025-03-09\",\"Amount\":\"2\"},{\"ID\":\"C\",\"Day\":\"2025-03-10\",\"Amount\":\"3\"}]}";

    final SettableClock clock = SettableClock.at(LocalDate.of(2025, 3, 10));
    final Tenant tenant = Tenant.builder().clock(clock).start();
    final Report journal =
            tenant.addReport(
                    Report.named("Journal")
                            .columns(
                                    Column.text("ID"), Column.date("Day"), Column.decimal("Amount"))
                            .key("ID")
                            .prompts(Prompt.dateFrom("From", "Day"), Prompt.dateTo("To", "Day"))
                            .row("A", "2025-03-08", 1)
                            .row("B", "2025-03-09", 2)
                            .row("C", "2025-03-10", 3)
                            .build());

    @AfterEach
    void stopTenant() {
        tenant.close();
    }

    HttpRequest.Builder signedIn(String url) {
        return HttpRequest.newBuilder(URI.create(url))
                .header("Authorization", tenant.signIn().basicHeader());
    }

    static HttpResponse<String> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    }

    HttpResponse<String> get(String url) {
        return send(signedIn(url));
    }

    CompletableFuture<HttpResponse<String>> getLater() {
        return CLIENT.sendAsync(
                signedIn(journal.url()).build(), HttpResponse.BodyHandlers.ofString());
    }

    int status(String query) {
        return get(journal.url() + query).statusCode();
    }

    List<Map<String, Object>> entries(String url) {
        HttpResponse<String> response = get(url);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return objects(object(response.body()).get("Report_Entry"));
    }

    /** The journal's keys for a query, run together. */
    String ids(String query) {
        return entries(journal.url() + query).stream()
                .map(row -> (String) row.get("ID"))
                .collect(Collectors.joining());
    }

    static Map<String, Object> object(String json) {
        return Json.object(Json.read(json.getBytes(UTF_8)));
    }

    static List<Map<String, Object>> objects(Object array) {
        return ((List<?>) array).stream().map(Json::object).toList();
    }

    Socket connect(String request) throws IOException {
        Socket socket = new Socket("127.0.0.1", tenant.port());
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    String journalRequest() {
        return "GET "
                + journal.url().substring(tenant.baseUrl().length())
                + " HTTP/1.1\r\nConnection: close\r\nAuthorization: "
                + tenant.signIn().basicHeader()
                + "\r\n\r\n";
    }

    String exchange(String request) throws IOException {
        try (Socket socket = connect(request)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
