package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A simulated Workday tenant that serves reports and WQL over HTTP on 127.0.0.1. Thread-safe. */
public final class Tenant implements AutoCloseable {
    static final String DEFAULT_OWNER = "isu";

    private final Clock clock;
    private final LoopbackServer server;
    private final String baseUrl;
    private final String tokenPath;
    private final SignIn signIn;
    private final Limits limits;
    private final ReportService service;
    private final Wql wql;
    private final WqlService wqlService;
    private final Map<String, Report> reports = new ConcurrentHashMap<>();
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();
    private final Endpoint reportEndpoint =
            new Endpoint(failure -> firstFailure.compareAndSet(null, failure));
    private final Endpoint tokenEndpoint =
            new Endpoint(failure -> firstFailure.compareAndSet(null, failure));
    private volatile boolean gzip = true;

    private Tenant(Builder builder) {
        clock = builder.clock;
        server = new LoopbackServer(builder.port, builder.tls);
        baseUrl =
                (builder.tls == null ? "http://" : "https://")
                        + LoopbackServer.HOST
                        + ":"
                        + server.port();
        tokenPath = "/ccx/oauth2/" + ReportService.encode(builder.name) + "/token";
        signIn = new SignIn(clock, baseUrl + tokenPath);
        limits = new Limits(clock);
        service = new ReportService(builder.name, signIn, limits);
        wql =
                new Wql(
                        baseUrl + "/ccx/api/wql/v1/" + ReportService.encode(builder.name),
                        clock,
                        this::addReport);
        wqlService = new WqlService(builder.name, wql, signIn, limits);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Starts a tenant named {@code acme} on a free port, with the system's clock. */
    public static Tenant start() {
        return builder().start();
    }

    /** Scheme, host and port. */
    public String baseUrl() {
        return baseUrl;
    }

    public int port() {
        return server.port();
    }

    public Clock clock() {
        return clock;
    }

    /** Serves a report, in place of one with the same owner and name, and returns it. */
    public Report addReport(Report report) {
        report.servedAt(baseUrl + service.rawPath(report.owner(), report.name()), clock);
        reports.put(report.name(), report);
        service.add(report);
        return report;
    }

    /** From now on the report's address answers 404. */
    public Tenant removeReport(Report report) {
        reports.remove(report.name(), report);
        service.remove(report);
        return this;
    }

    public Report report(String name) {
        Report report = reports.get(name);
        if (report == null) {
            throw new IllegalArgumentException(
                    "There is no report "
                            + name
                            + " with rows to edit. There are "
                            + reports().stream().map(Report::name).toList()
                            + ".");
        }
        return report;
    }

    /** Purges a person from every report that has this column. */
    public void purge(String column, Object value) {
        for (Report report : reports()) {
            if (Column.names(report.columns()).contains(column)) {
                report.purge(column, value);
            }
        }
    }

    /** The reports by name, without saved responses. */
    List<Report> reports() {
        return List.copyOf(new TreeMap<>(reports).values());
    }

    /**
     * Serves a .json, .xml or .csv file byte for byte, whatever the prompts, and returns its URL.
     */
    public String addSavedReport(String name, Path file) {
        String fileName = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        Format format =
                Stream.of(Format.values())
                        .filter(known -> fileName.endsWith("." + known.parameter))
                        .findFirst()
                        .orElseThrow(
                                () ->
                                        new IllegalArgumentException(
                                                "Can't tell the format of "
                                                        + file
                                                        + ". Its name must end in .json, .xml or .csv."));
        return addSaved(name, format, fileBody(file));
    }

    /** Serves these bytes, whatever the prompts, and returns their URL. */
    public String addSavedReport(String name, Format format, byte[] response) {
        return addSaved(name, format, Body.of(response.clone()));
    }

    /** Serves a file as both {@code ?xsd} and {@code ?xsds} of a saved report. */
    public Tenant addSavedSchema(String name, Path file) {
        service.addSavedSchema(name, fileBody(file));
        return this;
    }

    public Wql wql() {
        return wql;
    }

    public SignIn signIn() {
        return signIn;
    }

    public Limits limits() {
        return limits;
    }

    /** The script for report, schema and WQL requests. */
    public Faults faults() {
        return reportEndpoint.faults;
    }

    /** The script for token requests. */
    public Faults tokenFaults() {
        return tokenEndpoint.faults;
    }

    /** Whether reports are compressed for clients that ask. Default true. */
    public Tenant gzip(boolean whenAsked) {
        gzip = whenAsked;
        return this;
    }

    /** How reports are framed. Default chunked. */
    public Tenant framing(Framing framing) {
        service.framing(framing);
        return this;
    }

    /**
     * Whether connections are closed after each answer, that to a token request too. Default never.
     */
    public Tenant closeConnections(Closing closing) {
        server.closing = closing;
        return this;
    }

    /**
     * Closes a connection without a word once it has been idle for this long after an answer, as
     * proxies do. Default zero, never.
     */
    public Tenant closeIdleConnections(Duration after) {
        server.idleTimeout = after;
        return this;
    }

    public int openConnections() {
        return server.openConnections();
    }

    /** Runs when a request arrives, so that the response shows the hook's edits. It may block. */
    public Tenant beforeRequest(Consumer<Request> hook) {
        reportEndpoint.beforeHooks.add(hook);
        return this;
    }

    /** Runs when a response's rows are fixed, just before the client sees it end. */
    public Tenant afterRequest(Consumer<Request> hook) {
        reportEndpoint.afterHooks.add(hook);
        return this;
    }

    public Tenant afterTokenRequest(Consumer<Request> hook) {
        tokenEndpoint.afterHooks.add(hook);
        return this;
    }

    public Tenant clearHooks() {
        reportEndpoint.beforeHooks.clear();
        reportEndpoint.afterHooks.clear();
        tokenEndpoint.afterHooks.clear();
        return this;
    }

    /** All requests but those for tokens and to the control interface, in order of arrival. */
    public List<Request> requests() {
        return reportEndpoint.log.all();
    }

    public List<Request> tokenRequests() {
        return tokenEndpoint.log.all();
    }

    /** The most requests that ran at once, refused ones included. */
    public int peakConcurrency() {
        return limits.peak();
    }

    /** Empties both logs and resets the peak. The next request is number 1. */
    public Tenant clearRequests() {
        reportEndpoint.log.clear();
        tokenEndpoint.log.clear();
        limits.resetPeak();
        return this;
    }

    /** Waits up to a minute for the request with this number, counted from 1, to arrive. */
    public Request awaitRequest(int number) {
        return awaitRequest(number, Waiting.DEFAULT_TIMEOUT);
    }

    public Request awaitRequest(int number, Duration timeout) {
        return reportEndpoint.log.await(number, false, timeout);
    }

    /** Waits up to a minute for the answer to the request with this number to end. */
    public Request awaitAnswer(int number) {
        return awaitAnswer(number, Waiting.DEFAULT_TIMEOUT);
    }

    public Request awaitAnswer(int number, Duration timeout) {
        return reportEndpoint.log.await(number, true, timeout);
    }

    /**
     * Stops at once, and drops all connections.
     *
     * @throws IllegalStateException if a hook or a condition has thrown, since the test that gave
     *     it would otherwise never know
     */
    @Override
    public void close() {
        server.close();
        Throwable failure = firstFailure.getAndSet(null);
        if (failure != null) {
            throw new IllegalStateException(
                    "The simulator failed while it answered a request: " + failure, failure);
        }
    }

    private boolean handle(Incoming incoming, Connection connection) throws IOException {
        boolean reusable;
        if (ControlService.serves(incoming)) {
            reusable =
                    new Transmission(connection, new ControlService(this).answer(incoming))
                            .send(() -> {});
        } else if (incoming.path().startsWith("/ccx/oauth2/")) {
            reusable = serveToken(incoming, connection);
        } else {
            reusable = serveReport(incoming, connection);
        }
        // Nothing here answers HEAD without a body, so such a connection is out of step.
        return reusable
                && !incoming.header("Connection").equalsIgnoreCase("close")
                && !incoming.method().equals("HEAD");
    }

    private boolean serveReport(Incoming incoming, Connection connection) throws IOException {
        int running = limits.enter();
        Request arrived =
                reportEndpoint.log.add(
                        clock.instant(), incoming, incoming.parametersWithPostedQuery());
        boolean compress =
                gzip
                        && incoming.header("Accept-Encoding")
                                .matches("(?i).*\\bgzip\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$)).*");
        return reportEndpoint.serve(
                incoming,
                arrived,
                connection,
                compress,
                () ->
                        WqlService.serves(incoming)
                                ? wqlService.answer(
                                        incoming, running, connection, service.framing())
                                : service.answer(incoming, running, connection),
                limits::leave);
    }

    private boolean serveToken(Incoming incoming, Connection connection) throws IOException {
        boolean isForm =
                incoming.method().equals("POST")
                        && incoming.header("Content-Type")
                                .toLowerCase(Locale.ROOT)
                                .startsWith("application/x-www-form-urlencoded");
        Map<String, List<String>> form =
                isForm ? Incoming.form(new String(incoming.body(), UTF_8)) : Map.of();
        Request arrived = tokenEndpoint.log.add(clock.instant(), incoming, form);
        return tokenEndpoint.serve(
                incoming,
                arrived,
                connection,
                false,
                () ->
                        incoming.rawPath().equals(tokenPath)
                                ? signIn.issueToken(incoming, form)
                                : new Refusal(503, Fault.explanation(503)).reply(),
                () -> {});
    }

    private String addSaved(String name, Format format, Body body) {
        service.addSaved(name, format, body);
        return baseUrl + service.rawPath(DEFAULT_OWNER, name) + format.query();
    }

    private static Body fileBody(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IllegalArgumentException("Can't read " + file + ". Name a file that exists.");
        }
        return out -> Files.copy(file, out);
    }

    /** What can't be changed once a tenant runs. */
    public static final class Builder {
        private String name = "acme";
        private Clock clock = Clock.systemUTC();
        private int port;
        @Nullable private SSLContext tls;

        private Builder() {}

        /** The tenant's name in addresses. Default {@code acme}. */
        public Builder name(String name) {
            this.name = name;
            return this;
        }

        /** The time for the log, tokens and quotas. See {@link SettableClock}. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /** Default 0, any free port. */
        public Builder port(int port) {
            if (port < 0 || port > 65535) {
                throw new IllegalArgumentException(
                        "A port is between 0 and 65535, not " + port + ".");
            }
            this.port = port;
            return this;
        }

        /** Speaks HTTPS. The certificate should name the IP address 127.0.0.1. */
        public Builder https(SSLContext context) {
            tls = context;
            return this;
        }

        /** Speaks HTTPS with the key in a PKCS #12 or JKS file. */
        public Builder https(Path keyStore, String password) {
            try {
                KeyManagerFactory keys =
                        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                keys.init(
                        KeyStore.getInstance(keyStore.toFile(), password.toCharArray()),
                        password.toCharArray());
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(keys.getKeyManagers(), null, null);
                return https(context);
            } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "Can't open the key store " + keyStore + ": " + e.getMessage(), e);
            }
        }

        public Tenant start() {
            Tenant tenant = new Tenant(this);
            tenant.server.start(tenant::handle);
            return tenant;
        }
    }
}
