package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.error.WorkdayException.Kind;
import io.github.flinkworkday.connector.protocol.raas.ReportClient;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.LogCapture;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Closing;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import jdk.net.ExtendedSocketOptions;
import okhttp3.Call;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Closed connections, silence and proxies. Every server here is the test's own, on loopback. */
class ConnectionsTest {
    private static final HeldCertificate CERTIFICATE =
            new HeldCertificate.Builder().addSubjectAlternativeName("127.0.0.1").build();

    @RegisterExtension final Journal journal = new Journal().add("A", "03-02", 1);
    private final Tenant tenant = journal.tenant;
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(Closing.class)
    void aClosedConnectionCostsNoRetryAndNoSecondRun(Closing closing) throws Exception {
        journal.useRefreshToken();
        tenant.closeConnections(closing);
        try (ReportClient client = client(Map.of())) {
            for (int round = 0; round < 5; round++) {
                client.readSchema(ReportFormat.JSON, () -> {}, InputStream::readAllBytes);
                tenant.signIn().expireAccessTokens();
                assertThat(read(client)).contains("Report_Entry");
            }
        }

        assertThat(tenant.requests())
                .filteredOn(request -> !request.isSchema() && request.status() == 200)
                .hasSize(5);
        assertThat(tenant.tokenRequests()).hasSize(6);
    }

    @Test
    void aConnectionClosedWhileIdleCostsNoRetry() throws Exception {
        tenant.closeIdleConnections(Duration.ofMillis(1));
        try (ReportClient client = client(Map.of())) {
            read(client);
            PollingJob.await().until(() -> tenant.openConnections() == 0);
            read(client);
        }

        assertThat(tenant.requests()).hasSize(2);
    }

    /** Repeated, since on loopback the connection may be open before anyone waits for it. */
    @RepeatedTest(10)
    void anInterruptWhileConnectingIsAnOrdinaryFailureAndStaysSet() {
        HttpUrl url = HttpUrl.get(tenant.baseUrl());
        Call other = Proxies.clientFor(url).build().newCall(new Request.Builder().url(url).build());
        try (ReportClient client = client(Map.of())) {
            Thread.currentThread().interrupt();

            assertThatThrownBy(() -> read(client)).isInstanceOf(RequestFailure.class);
            assertThatThrownBy(other::execute).isInstanceOf(InterruptedIOException.class);
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void aJobWhoseConnectionsAreClosedNeedsNoRetryAndWarnsOfNothing() {
        tenant.closeConnections(Closing.SILENT);
        journal.add("B", "03-09", 2).set("scan.window-size", "3 d", "http.max-retries", "0");
        try (LogCapture log = LogCapture.ofConnector()) {
            assertThat(journal.selectAll()).isEqualTo(journal.expected());
            assertThat(log.lines("Asking")).isEmpty();
        }
        assertThat(journal.windows()).hasSizeGreaterThan(2).doesNotHaveDuplicates();
    }

    @Test
    void aRequestThatTheServerTookIsNeverRepeatedUncounted() throws Exception {
        tenant.faults()
                .next(
                        Fault.none(),
                        Fault.dropConnection(),
                        Fault.status(503).header("Retry-After", "0"),
                        Fault.status(503).header("Retry-After", "99999999999"));
        try (ReportClient client = client(Map.of())) {
            read(client);
            for (int failures = 1; failures <= 3; failures++) {
                assertThatThrownBy(() -> read(client)).isInstanceOf(RequestFailure.class);
                assertThat(tenant.requests()).hasSize(1 + failures);
            }
        }
    }

    @Test
    void aMalformedBodyIsNoticedTheSecondTime() {
        tenant.closeConnections(Closing.SILENT)
                .faults()
                .always(Fault.status(200, "{\"Report_Entry\":[oops]}" + " ".repeat(20_000)));

        assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                .hasMessageContaining("the same way twice");
        assertThat(tenant.requests()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void aSilentConnectionIsProbedEveryMinute(boolean tls, boolean proxied) throws Exception {
        try (Tenant server = start(tls);
                TunnelProxy proxy = new TunnelProxy(server.port(), "guard:pass")) {
            List<Object> options = new ArrayList<>();
            OkHttpClient client =
                    new Specification(journal.options)
                            .endpoint
                            .transport
                            .newClient()
                            .newBuilder()
                            .addNetworkInterceptor(
                                    chain -> {
                                        Socket socket = chain.connection().socket();
                                        options.addAll(
                                                List.of(
                                                        socket.getKeepAlive(),
                                                        socket.getOption(
                                                                ExtendedSocketOptions.TCP_KEEPIDLE),
                                                        socket.getOption(
                                                                ExtendedSocketOptions
                                                                        .TCP_KEEPINTERVAL)));
                                        return chain.proceed(chain.request());
                                    })
                            .build();

            new SingleRequest(
                            client,
                            new Request.Builder().url(server.baseUrl()).build(),
                            proxied
                                    ? ProxyChoice.parse("", "127.0.0.1:" + proxy.port()).proxy
                                    : null,
                            BasicSignIn.header("guard", "pass", new Redactor()),
                            () -> {})
                    .execute()
                    .close();

            assertThat(options).containsExactly(true, 60, 60);
            assertThat(proxy.tunnels()).isEqualTo(proxied ? 1 : 0);
        }
    }

    @Test
    void aSnapshotPastTheTimeoutIsTriedTwice() {
        journal.asSnapshot().set("http.request-timeout", "200 ms");
        tenant.faults().always(Fault.stallBeforeHeaders());

        WorkdayException error = errorOf(journal::selectAll);

        assertThat(error)
                .hasMessageContainingAll(
                        "after 2 attempts",
                        "longer than 'http.request-timeout' (200 ms)",
                        "Raise 'http.request-timeout'")
                .hasMessageNotContaining("host");
        assertThat(error.getKind()).isEqualTo(Kind.UNAVAILABLE);
        assertThat(journal.runs()).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void aTokenAndASchemaPastTheTimeoutAreTriedTwiceAndHalveNoWindow() {
        journal.set("http.request-timeout", "200 ms");
        tenant.faults().clear().always(Fault.stallBeforeHeaders());
        tenant.tokenFaults().always(Fault.stallMidBody());

        assertThat(errorOf(new Specification(journal.options)::withFields))
                .hasMessageContainingAll("after 2 attempts", "raise 'http.request-timeout'")
                .hasMessageNotContaining("split.prompt");
        assertThat(errorOf(journal.useRefreshToken()::selectAll))
                .hasMessageContainingAll(
                        "2026-03-01 to 2026-03-07",
                        "after 2 attempts: no token came from",
                        "raise 'http.request-timeout'");
    }

    @Test
    void aStalledBodyAndASilentHandshakeNameTheirOptions() throws IOException {
        journal.set("http.max-retries", "0", "http.stall-timeout", "100 ms");
        tenant.faults().always(Fault.stallMidBody());
        assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                .hasMessageContainingAll("(100 ms)", "raise 'http.stall-timeout'");

        try (ServerSocket mute = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + mute.getLocalPort();
            journal.set(
                    "url",
                    "https://" + address + "/report",
                    "http.connect-timeout",
                    "100 ms",
                    "http.request-timeout",
                    "20 s");
            assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                    .hasMessageContainingAll(
                            "connecting to 127.0.0.1 took", "raise 'http.connect-timeout'");
            journal.set("http.proxy", address);
            assertThat(errorOf(() -> journal.inspect(Journal.COLUMNS)))
                    .hasMessageContainingAll(
                            "through the proxy in 'http.proxy'", "raise 'http.connect-timeout'");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"})
    void theEnvironmentsProxyServesReportsAndTokens(String variable) throws Exception {
        try (Tenant server = start(variable.length() == "HTTPS_PROXY".length());
                TunnelProxy proxy = new TunnelProxy(server.port(), "guard:p@ss")) {
            journal.useRefreshToken();
            server.signIn().client("id", "secret", tenant.signIn().refreshToken());
            String address = "@127.0.0.1:" + proxy.port();

            try (ReportClient client = client(Map.of(variable, "http://guard:CANARY" + address))) {
                assertThat(errorOf(() -> read(client)))
                        .hasMessageContainingAll("407", "credentials in " + variable)
                        .hasMessageNotContaining("CANARY");
            }
            try (ReportClient client = client(Map.of(variable, "http://guard:p%40ss" + address))) {
                assertThat(read(client)).contains("Report_Entry");
            }
            assertThat(proxy.tunnels()).isEqualTo(2);

            try (ReportClient client =
                    client(Map.of(variable, "guard:p%40ss" + address, "NO_PROXY", "127.0.0.1"))) {
                read(client);
            }
            assertThat(proxy.tunnels()).isEqualTo(2);
            assertThat(server.requests().get(1).header("Proxy-Authorization")).isNull();

            journal.set(
                    "http.proxy",
                    address.substring(1),
                    "http.proxy-username",
                    "guard",
                    "http.proxy-password",
                    "p@ss");
            try (ReportClient client = client(Map.of(variable, "socks5://unused"))) {
                read(client);
            }
            assertThat(proxy.tunnels()).isEqualTo(3);
        }
    }

    /** Only chooses: nothing is sent or looked up. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
    https://wd.acme.example      |                                  | true
    http://wd.acme.example       |                                  | false
    https://localhost            |                                  | false
    https://127.0.0.1            |                                  | false
    https://wd.acme.example      | NO_PROXY=*                       | false
    https://wd.acme.example      | NO_PROXY=a.example, ACME.example | false
    https://wd.acme.example      | no_proxy=.acme.example           | false
    https://wd.acme.example      | no_proxy=*.acme.example:443      | false
    https://wd.acme.example      | no_proxy=acme.example:8443       | true
    https://wd.acme.example      | no_proxy=me.example,,10.0.0.0/8  | true
    https://192.0.2.130          | no_proxy=192.0.2.128/25          | false
    https://192.0.2.100          | no_proxy=192.0.2.128/25          | true
    https://[2001:db8::1]        | no_proxy=2001:db8::/32           | false
    https://[2001:db8::1]        | no_proxy=[2001:db8::1]           | false
    https://wd.acme.example      | https.proxyHost=java.example     | false
    """)
    void theVariableYieldsToExceptionsAndToJavasSettings(
            String url, String setting, boolean proxied) {
        Map<String, String> variables = new HashMap<>(Map.of("HTTPS_PROXY", "proxy.example:3128"));
        Properties java = new Properties();
        if (setting != null) {
            variables.put(setting.split("=")[0], setting.split("=")[1]);
            java.putAll(variables);
        }

        assertThat(
                        new ProxyEnvironment(variables, java, false).choose(HttpUrl.get(url)).proxy
                                != null)
                .isEqualTo(proxied);
    }

    @Test
    void aVariableThatIsNoHttpProxyIsNamedAndNotShown() {
        try (ReportClient client =
                client(Map.of("HTTP_PROXY", "socks5://guard:CANARY@127.0.0.1:" + tenant.port()))) {
            assertThat(errorOf(() -> read(client)))
                    .hasMessageContainingAll("HTTP_PROXY", "NO_PROXY")
                    .hasMessageNotContaining("CANARY");
        }
        assertThat(tenant.requests()).isEmpty();
    }

    /** Starts a second tenant, and points the options at its report. */
    private Tenant start(boolean tls) throws IOException {
        Tenant server =
                tls
                        ? Tenant.builder()
                                .https(
                                        new HandshakeCertificates.Builder()
                                                .heldCertificate(CERTIFICATE)
                                                .build()
                                                .sslContext())
                                .start()
                        : Tenant.start();
        journal.set(
                "url",
                server.addReport(Report.named("R").columns(Column.text("ID")).row("A").build())
                        .url(),
                "http.trust-store",
                Files.writeString(folder.resolve("ca.pem"), CERTIFICATE.certificatePem())
                        .toString());
        return server;
    }

    private ReportClient client(Map<String, String> variables) {
        return new ReportClient(
                new Specification(journal.options).endpoint,
                new ProxyEnvironment(variables, new Properties(), true));
    }

    private static String read(ReportClient client) throws RequestFailure {
        return new String(client.readReport(Map.of(), () -> {}, InputStream::readAllBytes), UTF_8);
    }
}
