package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.error.WorkdayException.Kind;
import io.github.flinkworkday.connector.protocol.raas.ReportClient;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Framing;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

class ReportClientTest {
    private static final List<String> ALL = List.of("A", "B", "C");

    @RegisterExtension
    final Journal journal =
            new Journal().add("A", "03-02", 1).add("B", "03-03", 2).add("C", "03-04", 3);

    private final Tenant tenant = journal.tenant;

    @Test
    void ourPromptsReplacePastedOnesAndTheFormatChoosesTheDecoder() {
        journal.set(
                "url",
                journal.report.baseUrl() + "?From=2026-01-01&format=csv&To=x&Keep=1",
                "cursor.initial-offset",
                "2026-03-03");

        assertThat(read()).containsExactly("B", "C");
        assertThat(tenant.requests().get(0).rawQuery())
                .isEqualTo("format=csv&Keep=1&From=2026-03-03&To=2026-03-10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISU Finance", "ISU%20Finance"})
    void usersTextStaysTextInTheUrl(String owner) {
        tenant.addReport(
                Report.named("Owned")
                        .owner("ISU Finance")
                        .columns(Column.text("ID"))
                        .key("ID")
                        .row("A")
                        .build());
        journal.asSnapshot()
                .set(
                        "url",
                        tenant.baseUrl()
                                + "/ccx/service/customreport2/acme/"
                                + owner
                                + "/Owned?Type!WID=a1!b2&Day={ date_sub(current_date(), 1) }",
                        "prompt.Org",
                        "R&D + Ops #1 %20 é\r\nX: y",
                        "prompt.Since",
                        "2026-03-09T00:00:00+01:00",
                        "prompt.Unit!WID",
                        "c!d");

        assertThat(read()).containsExactly("A");
        var request = tenant.requests().get(0);
        assertThat(request.rawPath()).contains("/ISU%20Finance/");
        assertThat(request.rawQuery()).contains("Type!WID=a1!b2", "Unit!WID=c!d", "format=json");
        assertThat(request.parameters())
                .containsEntry("Org", List.of("R&D + Ops #1 %20 é\r\nX: y"))
                .containsEntry("Since", List.of("2026-03-09T00:00:00+01:00"))
                .containsEntry("Day", List.of("2026-03-09"));
    }

    @Test
    void aRefusalStopsAtOnceWithWorkdaysOwnWords() {
        journal.report.changePrompt("Company", Prompt::required);
        assertThat(errorOf(this::read))
                .hasMessageContainingAll("400", "Company", "required", "Sent were");

        tenant.faults().next(Fault.notAuthorized());
        assertThat(errorOf(this::read))
                .hasMessageContainingAll(
                        "The task submitted is not authorized", "Ask the Workday admin");

        tenant.faults()
                .next(
                        Fault.status(404)
                                .body(
                                        "text/xml",
                                        "<e:Fault xmlns:e='x'><faultcode>c</faultcode><faultstring>No such report</faultstring></e:Fault>"));
        assertThat(errorOf(this::read))
                .hasMessageContainingAll("\"No such report\"", "report name in 'url'");
        assertThat(tenant.requests()).hasSize(3);
    }

    static Stream<Arguments> passingFaults() {
        return Stream.of(
                Arguments.of(
                        Fault.status(200)
                                .body("text/html", "<html><body>Please sign in</body></html>"),
                        "200 (text/html"),
                Arguments.of(Fault.emptyBody(), "with an empty body"),
                Arguments.of(
                        Fault.status(200).body("application/json", "{\"error\":\"busy\"}"), "busy"),
                Arguments.of(Fault.status(503), "503"),
                Arguments.of(Fault.dropConnection(), "the connection to 127.0.0.1 failed"),
                Arguments.of(
                        Fault.cutBetweenRows().afterRows(2), "the connection to 127.0.0.1 failed"),
                Arguments.of(Fault.cutBetweenRows().afterRows(2).cleanly(), "breaks off"),
                Arguments.of(Fault.cutMidRow().framing(Framing.UNTIL_CLOSE), "Cannot read"),
                Arguments.of(Fault.stallMidBody(), "stalled"),
                Arguments.of(Fault.tooManyRequests("later"), "429"));
    }

    @ParameterizedTest
    @MethodSource("passingFaults")
    void aBrokenAnswerYieldsNothingAndIsAskedAgain(Fault fault, String words) {
        journal.set("http.max-retries", "1", "http.stall-timeout", "200 ms");
        tenant.faults().next(3, fault);

        WorkdayException error = errorOf(this::read);

        assertThat(error).hasMessageContainingAll("after 2 attempts", words);
        assertThat(error.getKind()).isEqualTo(Kind.UNAVAILABLE);
        assertThat(read()).isEqualTo(ALL);
    }

    @Test
    void aMalformedDocumentIsRefusedWithItsLineOnceItHasComeTwice() {
        journal.set(
                "url",
                tenant.addSavedReport(
                                        "Bad",
                                        Format.XML,
                                        "<Report_Data>\n<Report_Entry><ID>R & D</ID></Report_Entry></Report_Data>"
                                                .getBytes(UTF_8))
                                .replaceFirst("\\?.*", "")
                        + "?format=xml");

        assertThat(errorOf(this::read))
                .hasMessageContainingAll("not well-formed XML at line 2", "twice");
    }

    @Test
    void aReportInAnotherFormatIsRefusedAtOnce() {
        journal.set(
                "url",
                tenant.addSavedReport(
                        "Saved",
                        Format.XML,
                        "<Report_Data><Report_Entry><ID>CANARY</ID></Report_Entry></Report_Data>"
                                .getBytes(UTF_8)));

        assertThat(errorOf(this::read))
                .hasMessageContainingAll("sent format=xml", "in 'url'")
                .hasMessageNotContaining("CANARY");
        assertThat(tenant.requests()).hasSize(1);
    }

    @Test
    void rowsAreNotQuotedWhateverTheirStatusOrLabel() {
        journal.set("url", journal.report.url(Format.CSV), "http.max-retries", "0");
        tenant.faults()
                .next(
                        Fault.status(206).body("text/csv", "ID\nCANARY\n"),
                        Fault.status(200).body("text/html", "ID\nA\n"),
                        Fault.status(200).body("text/html", "ID\nA\n"));

        assertThat(errorOf(this::read))
                .hasMessageContaining("206")
                .hasMessageNotContaining("CANARY");
        assertThat(read()).containsExactly("A");
    }

    @Test
    void aServerErrorThatNamesATimeIsWaitedForAndNotHalved() {
        Attempts attempts =
                new Attempts(
                        Tables.journal("http.max-retries", "0").endpoint.retries, new Random(1));

        assertThat(attempts.callsForHalving(new RequestFailure(Reason.SERVER_ERROR, "503")))
                .isTrue();
        assertThat(
                        attempts.callsForHalving(
                                new RequestFailure(
                                        Reason.SERVER_ERROR, "503", Duration.ofSeconds(5))))
                .isFalse();
    }

    @Test
    void maintenanceIsWaitedOutWithoutUsingUpRetries() {
        journal.set("http.max-retries", "0");
        tenant.faults()
                .next(
                        Fault.maintenanceRedirect(),
                        Fault.maintenancePage(200),
                        Fault.maintenancePage(503));
        assertThat(read()).isEqualTo(ALL);

        journal.set("http.maintenance-timeout", "0 s");
        tenant.faults().next(Fault.maintenancePage(200));
        assertThat(errorOf(this::read))
                .hasMessageContainingAll("200 (text/html", "http.maintenance-timeout");
    }

    @Test
    void credentialsNeverFollowARedirect() {
        try (Tenant other = Tenant.start()) {
            tenant.faults().always(Fault.redirect(other.baseUrl() + "/elsewhere"));

            assertThat(errorOf(this::read))
                    .hasMessageContainingAll("/elsewhere", "redirects are not followed");
            assertThat(other.requests()).isEmpty();
        }
    }

    @Test
    void retryAfterIsReadAsSecondsOrAsADate() {
        tenant.faults()
                .next(
                        Fault.tooManyRequests("2"),
                        Fault.tooManyRequests(Instant.now().plusSeconds(100)),
                        Fault.tooManyRequests("later"));

        assertThat(failure().retryAfter).hasSeconds(2);
        assertThat(failure().retryAfter).isBetween(Duration.ofSeconds(60), Duration.ofSeconds(101));
        assertThat(failure())
                .extracting(failure -> failure.reason, failure -> failure.retryAfter)
                .containsExactly(Reason.THROTTLED, null);
        tenant.faults().next(Fault.tooManyRequests("86400"));
        assertThat(errorOf(this::read)).hasMessageContainingAll("86400 s", "http.max-retry-after");
    }

    @Test
    void backOffDoublesWithJitterUpToItsLimit() {
        Attempts attempts =
                new Attempts(
                        Tables.journal("http.max-retries", "20").endpoint.retries, new Random(1));
        RequestFailure broken = new RequestFailure(Reason.BROKEN, "cut");

        List<Long> waits =
                IntStream.range(0, 10)
                        .mapToObj(i -> attempts.delayAfter(broken, "it", 0).toMillis())
                        .toList();

        IntStream.range(0, 10)
                .forEach(
                        i ->
                                assertThat(waits.get(i))
                                        .isBetween(
                                                Math.min(500L << i, 30_000),
                                                Math.min(1000L << i, 60_000)));
        assertThat(waits).doesNotHaveDuplicates();
        assertThat(
                        attempts.delayAfter(
                                new RequestFailure(Reason.THROTTLED, "429", Duration.ofSeconds(2)),
                                "it",
                                0))
                .hasSeconds(2);
    }

    @Test
    void gzipIsAskedForAndABombIsRefused() throws IOException {
        ByteArrayOutputStream bomb = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bomb)) {
            zip.write("{\"Report_Entry\":[".getBytes(UTF_8));
            zip.write(" ".repeat(40 << 20).getBytes(UTF_8));
        }
        assertThat(read()).isEqualTo(ALL);
        assertThat(tenant.requests().get(0).header("Accept-Encoding")).isEqualTo("gzip");

        tenant.faults()
                .next(
                        Fault.status(200)
                                .body("application/json", bomb.toByteArray())
                                .header("Content-Encoding", "gzip"));
        assertThat(errorOf(this::read)).hasMessageContaining("unzips to over 500 times");
    }

    @Test
    void aPasswordInAFileIsReadAgainAfterA401(@TempDir Path folder) throws IOException {
        Path file =
                Files.writeString(
                        folder.resolve("password"), "\uFEFF" + tenant.signIn().password() + "\r\n");
        journal.set("password", "${file:" + file + "}");
        assertThat(read()).isEqualTo(ALL);

        tenant.signIn().changePassword("né w");
        tenant.afterRequest(
                request ->
                        Assertions.assertThatNoException()
                                .isThrownBy(
                                        () ->
                                                Files.writeString(
                                                        file, "né w\n", StandardCharsets.UTF_16)));
        assertThat(read()).isEqualTo(ALL);
        assertThat(tenant.signIn().failedSignIns()).isEqualTo(1);

        journal.set("password", "${env:NO_SUCH_VARIABLE}");
        assertThat(errorOf(this::read))
                .hasMessageContainingAll("'password'", "NO_SUCH_VARIABLE", "not set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"form", "header"})
    void aTokenIsKeptUntilItIsRefusedAndThenRenewedOnce(String clientAuthentication) {
        journal.useRefreshToken()
                .set(
                        "oauth.client-authentication",
                        clientAuthentication,
                        "oauth.store-rotated-token",
                        "false");
        tenant.signIn().omitExpiresIn().rotateRefreshTokens(true);

        assertThat(read()).isEqualTo(ALL);
        assertThat(read()).isEqualTo(ALL);
        assertThat(tenant.tokenRequests()).hasSize(1);
        tenant.signIn().expireAccessTokens();
        assertThat(read()).isEqualTo(ALL);
        assertThat(tenant.tokenRequests()).hasSize(2);

        tenant.faults().next(2, Fault.status(401));
        assertThat(errorOf(this::read).getKind()).isEqualTo(Kind.SIGN_IN);
        assertThat(tenant.tokenRequests()).hasSize(3);
        tenant.signIn().revokeRefreshToken().expireAccessTokens().invalidGrantStatus(400);
        assertThat(errorOf(this::read))
                .hasMessageContainingAll("invalid_grant", "oauth.refresh-token");
    }

    @Test
    void anOutageOfTheTokenEndpointPasses() {
        journal.useRefreshToken();
        tenant.tokenFaults()
                .next(
                        Fault.status(503),
                        Fault.tooManyRequests(),
                        Fault.dropConnection(),
                        Fault.emptyBody());

        assertThat(read()).isEqualTo(ALL);
    }

    @Test
    void theQueryOfTheTokenUrlStaysOutOfErrors() {
        journal.useRefreshToken();
        journal.set("oauth.token-url", tenant.signIn().tokenUrl() + "?key=CANARY");
        tenant.tokenFaults().always(Fault.status(400));

        assertThat(errorOf(this::read))
                .hasMessageContaining("Cannot sign in at")
                .hasMessageNotContaining("CANARY");
    }

    @Test
    void signsInWithAJwt() {
        String key = tenant.signIn().newJwtPrivateKey();
        journal.set(
                "password",
                null,
                "oauth.client-id",
                tenant.signIn().clientId(),
                "oauth.private-key-secret",
                key.replace("\n", "\\n"));
        assertThat(read()).isEqualTo(ALL);

        journal.set("oauth.private-key-secret", key.replace("BEGIN PRIVATE", "BEGIN RSA PRIVATE"));
        assertThat(errorOf(this::read)).hasMessageContaining("openssl pkcs8").hasNoCause();
    }

    @Test
    void oneOfWorkdaysOwnReportsFindsItsTokenEndpoint() {
        Report leave =
                tenant.addReport(
                        Report.named("All_Leave")
                                .standard()
                                .columns(Column.text("ID"))
                                .row("L")
                                .build());
        journal.asSnapshot().useRefreshToken().set("url", leave.url());

        assertThat(read()).containsExactly("L");
        assertThat(tenant.tokenRequests()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
    { current_date() + INTERVAL 1 DAY }                     | 2026-03-11
    {current_date()+interval+2+days}                        | 2026-03-12
    %7Bcurrent_date()+++INTERVAL+1+DAY%7D                   | 2026-03-11
    %7Bcurrent_date()+%2B+INTERVAL+1+DAY%7D                 | 2026-03-11
    {current_date()+-+INTERVAL+3+DAYS+INTERVAL+1+DAY}       | 2026-03-08
    {timestamp("2026-03-09T12:00:00+01:00")}                | 2026-03-09T04:00:00-07:00
    a+interval+{{b+interval}}+{date_sub(current_date(),+7)} | a interval {b interval} 2026-03-03
    """)
    void aPlusInBracesIsASignWhereASpaceMakesNoSense(String pasted, String sent) {
        journal.set("url", journal.report.url() + "&Day=" + pasted);

        read();

        assertThat(tenant.requests().get(0).parameter("Day")).isEqualTo(sent);
    }

    @Test
    void tlsTrustsOnlyTheTrustStoreAndGoesThroughAProxy(@TempDir Path folder) throws Exception {
        HeldCertificate certificate =
                new HeldCertificate.Builder().addSubjectAlternativeName("127.0.0.1").build();
        Path pem =
                Files.writeString(
                        folder.resolve("ca.pem"),
                        "Issued for a test\n" + certificate.certificatePem());
        Path pkcs12 = folder.resolve("ca.p12");
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", certificate.certificate());
        try (OutputStream out = Files.newOutputStream(pkcs12)) {
            store.store(out, "changeit".toCharArray());
        }
        try (Tenant secure =
                        Tenant.builder()
                                .https(
                                        new HandshakeCertificates.Builder()
                                                .heldCertificate(certificate)
                                                .build()
                                                .sslContext())
                                .start();
                TunnelProxy proxy = new TunnelProxy(secure.port(), "guard:let-me-in")) {
            journal.asSnapshot()
                    .set(
                            "url",
                            secure.addReport(
                                            Report.named("R")
                                                    .columns(Column.text("ID"))
                                                    .key("ID")
                                                    .row("S")
                                                    .build())
                                    .url());

            assertThat(errorOf(this::read))
                    .hasMessageContainingAll("not trusted", "http.trust-store");
            journal.set("http.trust-store", pkcs12.toString());
            assertThat(errorOf(this::read)).hasMessageContaining("http.trust-store-password");
            assertThat(journal.set("http.trust-store-password", "changeit"))
                    .satisfies(changed -> assertThat(read()).containsExactly("S"));
            journal.set(
                    "http.trust-store",
                    pem.toString(),
                    "http.proxy",
                    "127.0.0.1:" + proxy.port(),
                    "http.proxy-username",
                    "guard",
                    "http.proxy-password",
                    "wrong");
            assertThat(errorOf(this::read)).hasMessageContaining("http.proxy-password");
            journal.set("http.proxy-password", "let-me-in");
            assertThat(read()).containsExactly("S");
            assertThat(proxy.tunnels()).isEqualTo(1);
        }
    }

    @Test
    void aMissingSpoolDirectoryIsNamed(@TempDir Path folder) {
        journal.report.add(ReportRow.of("ID", "x".repeat(300_000)));
        journal.set("scan.spool-directory", folder.resolve("absent").toString());

        assertThat(errorOf(this::read)).hasMessageContainingAll("absent", "scan.spool-directory");
        journal.set("scan.spool-directory", folder.toString());
        assertThat(read()).hasSize(4);
        assertThat(folder).isEmptyDirectory();
    }

    private RequestFailure failure() {
        try (ReportClient client = new ReportClient(new Specification(journal.options).endpoint)) {
            return (RequestFailure)
                    catchThrowable(
                            () -> client.readReport(Map.of(), () -> {}, InputStream::readAllBytes));
        }
    }

    private List<String> read() {
        return journal.inspect(Journal.COLUMNS);
    }
}
