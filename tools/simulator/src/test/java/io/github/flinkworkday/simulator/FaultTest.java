package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FaultTest extends TenantFixture {
    private static final String THROUGH_B = WHOLE.substring(0, WHOLE.indexOf(",{\"ID\":\"C\""));

    @Test
    void countedRulesComeFirstAndInOrder() {
        tenant.faults()
                .when(request -> request.parameter("To") != null, Fault.status(406))
                .next(2, Fault.status(503))
                .next(Fault.none(), Fault.status(403))
                .when(request -> request.number() >= 6, 1, Fault.status(504));
        assertThat(IntStream.range(0, 7).map(i -> status("&To=2025-03-09")))
                .containsExactly(503, 503, 200, 403, 406, 504, 406);
        assertThat(status("")).isEqualTo(200);
        tenant.faults().clear();
        assertThat(status("&To=2025-03-09")).isEqualTo(200);
    }

    @Test
    void theLogNamesAFaultOnlyWhereThereWasOne() {
        tenant.faults().next(Fault.status(503), Fault.none());
        assertThat(List.of(status(""), status(""), status(""))).containsExactly(503, 200, 200);
        assertThat(tenant.requests())
                .extracting(Request::fault)
                .containsExactly("status 503", null, null);
    }

    @Test
    void aShareIsTheSameForTheSameSeed() {
        List<List<Integer>> runs = new ArrayList<>();
        for (long seed : new long[] {7, 7, 8}) {
            tenant.faults().clear().share(0.33, seed, Fault.status(500), Fault.status(502));
            runs.add(IntStream.range(0, 60).mapToObj(i -> status("")).toList());
        }
        assertThat(runs.get(0)).isEqualTo(runs.get(1)).isNotEqualTo(runs.get(2)).contains(500, 502);
        assertThat(Collections.frequency(runs.get(0), 200)).isBetween(30, 50);
    }

    @Test
    void scriptedAnswersArriveAsWritten() throws IOException {
        Map<Fault, String> expected =
                Map.of(
                        Fault.status(418).body("text/xml", "<a/>").header("X-Why", "tea"),
                                "HTTP/1.1 418 .*text/xml.*X-Why: tea.*\n<a/>",
                        Fault.tooManyRequests(), "HTTP/1.1 429 (?!.*Retry-After).*",
                        Fault.tooManyRequests(Duration.ofSeconds(2)), ".*Retry-After: 2\r.*",
                        Fault.tooManyRequests(Instant.parse("2025-03-09T01:02:03Z")),
                                ".*Retry-After: Sun, 09 Mar 2025 01:02:03 GMT\r.*",
                        Fault.notAuthorized(),
                                "HTTP/1.1 500 .*The task submitted is not authorized.",
                        Fault.maintenanceRedirect(), "HTTP/1.1 303 .*Location: /maintenance-page.*",
                        Fault.maintenancePage(200), "HTTP/1.1 200 .*text/html.*</html>",
                        Fault.redirect(journal.baseUrl()),
                                "HTTP/1.1 302 .*Location: " + journal.baseUrl() + ".*",
                        Fault.emptyBody(), "HTTP/1.1 200 .*Content-Length: 0\r\n\r\n",
                        Fault.echoCredentials(),
                                "HTTP/1.1 401 .*"
                                        + tenant.signIn().basicHeader()
                                        + " isu:simulated-password");
        for (Map.Entry<Fault, String> fault : expected.entrySet()) {
            tenant.faults().next(fault.getKey());
            assertThat(exchange(journalRequest())).matches("(?s)" + fault.getValue());
        }
        tenant.faults().next(Fault.dropConnection());
        assertThat(exchange(journalRequest())).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Framing.class)
    void aCleanCutLooksWholeToHttp(Framing framing) {
        tenant.faults()
                .next(
                        Fault.cutBetweenRows().afterRows(2).cleanly().framing(framing),
                        Fault.cutMidRow().afterRows(9).cleanly().framing(framing));
        assertThat(get(journal.url()).body()).isEqualTo(THROUGH_B);
        assertThat(get(journal.url()).body())
                .startsWith(THROUGH_B + ",{\"ID\":\"C\"")
                .doesNotContain("\"3\"");
        tenant.framing(framing);
        assertThat(get(journal.url()).body()).isEqualTo(WHOLE);
    }

    @ParameterizedTest
    @EnumSource(Framing.class)
    void aDroppedCutIsAnErrorToHttp(Framing framing) {
        tenant.faults().always(Fault.cutMidRow().framing(framing));
        assertThatThrownBy(() -> exchangeOrGet(framing))
                .satisfiesAnyOf(
                        error -> assertThat(error).isInstanceOf(IOException.class),
                        error -> assertThat(error).hasCauseInstanceOf(IOException.class));
    }

    private String exchangeOrGet(Framing framing) throws IOException {
        // The JDK's client may take a reset for the end of a body that has no length.
        return framing == Framing.UNTIL_CLOSE
                ? exchange(journalRequest())
                : get(journal.url()).body();
    }

    @Test
    void aDroppedCutSendsTheRowsBeforeIt() throws IOException {
        tenant.faults()
                .next(
                        Fault.cutBetweenRows().afterRows(2),
                        Fault.cutBetweenRows().afterRows(2).framing(Framing.CONTENT_LENGTH));
        assertThat(exchange(journalRequest())).contains("chunked").endsWith(THROUGH_B + "\r\n");
        assertThat(exchange(journalRequest()))
                .contains("Content-Length: " + WHOLE.length())
                .endsWith(THROUGH_B);
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void evenAnEmptyReportCanBeCut(Format format) {
        String whole = get(journal.clear().url(format)).body();
        tenant.faults().next(Fault.cutBetweenRows().cleanly());
        assertThat(get(journal.url(format)).body())
                .isEqualTo(whole.substring(0, whole.length() / 2));
    }

    @Test
    void gzipIsSentWhenAskedAndCanBeCut() throws Exception {
        tenant.faults().next(Fault.none(), Fault.cutBetweenRows().afterRows(2).cleanly());
        HttpRequest.Builder request = signedIn(journal.url()).header("Accept-Encoding", "br, gzip");
        for (String expected : List.of(WHOLE, THROUGH_B)) {
            HttpResponse<InputStream> response =
                    CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            assertThat(response.headers().firstValue("Content-Encoding")).contains("gzip");
            assertThat(new GZIPInputStream(response.body())).hasContent(expected);
        }
        assertThat(send(signedIn(journal.url()).header("Accept-Encoding", "gzip;q=0")).body())
                .isEqualTo(WHOLE);
        tenant.gzip(false);
        assertThat(send(request).body()).isEqualTo(WHOLE);
    }

    @Test
    void aStallHoldsBackTheRestUntilReleased() throws IOException {
        tenant.framing(Framing.CONTENT_LENGTH)
                .faults()
                .next(Fault.stallBeforeHeaders(), Fault.stallMidBody().afterRows(2));
        try (Socket silent = connect(journalRequest())) {
            tenant.faults().awaitStalled(1);
            try (Socket half = connect(journalRequest())) {
                tenant.faults().awaitStalled(2);
                assertThat(silent.getInputStream().available()).isZero();
                String start =
                        new String(
                                half.getInputStream().readNBytes(half.getInputStream().available()),
                                UTF_8);
                assertThat(start).contains(THROUGH_B).doesNotEndWith("]}");
                tenant.faults().release();
                assertThat(start + new String(half.getInputStream().readAllBytes(), UTF_8))
                        .endsWith(WHOLE);
                assertThat(new String(silent.getInputStream().readAllBytes(), UTF_8))
                        .endsWith(WHOLE);
            }
        }
    }

    @Test
    void aTrickleComesInSmallChunks() throws IOException {
        tenant.faults().always(Fault.trickle(16, Duration.ofMillis(1)));
        assertThat(exchange(journalRequest())).contains("10\r\n{\"Report_Entry\":\r\n10\r\n[");
        assertThat(get(journal.url()).body()).isEqualTo(WHOLE);
    }

    @Test
    void closingEndsStalledResponsesAndFreesThePort() {
        tenant.faults().always(Fault.stallMidBody());
        CompletableFuture<HttpResponse<String>> response = getLater();
        tenant.faults().awaitStalled(1);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(
                        thread -> thread.getName().startsWith("workday-simulator-" + tenant.port()))
                .hasSize(2)
                .allMatch(Thread::isDaemon);
        tenant.close();
        assertThatThrownBy(response::join).hasCauseInstanceOf(IOException.class);
        Tenant.builder().port(tenant.port()).start().close();
    }
}
