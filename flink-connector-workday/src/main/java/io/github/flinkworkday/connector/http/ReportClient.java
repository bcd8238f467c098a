package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.budget.RequestGate;
import io.github.flinkworkday.connector.budget.RequestGates;
import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.BadDocumentException.Flaw;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.VisibleForTesting;

import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.Response;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Makes one attempt at a report. A {@link RequestFailure} may pass, and the caller decides when to
 * try again; a {@link WorkdayException} will not. Safe for several threads.
 */
@Internal
public final class ReportClient implements Closeable {
    private static final Pattern REFUSED_IN_500 =
            Pattern.compile("(?i)not authorized|validation error");

    private static final Pattern REPORT_START =
            Pattern.compile("(\"Report_Entry\")|<(\\w+:)?Report_Data");

    /** Reads a body to its end. */
    public interface BodyReader<T> {
        T read(Body body) throws IOException;
    }

    private final Endpoint endpoint;
    private final Exchange exchange;

    public ReportClient(Endpoint endpoint) {
        this(endpoint, ProxyEnvironment.ofThisProcess());
    }

    @VisibleForTesting
    ReportClient(Endpoint endpoint, ProxyEnvironment proxies) {
        this.endpoint = endpoint;
        this.exchange = new Exchange(endpoint.transport, proxies);
    }

    /**
     * @param onSend runs for each request for the report, of which a 401 can make two
     */
    public <T> T readReport(Map<String, String> prompts, Runnable onSend, BodyReader<T> reader)
            throws RequestFailure {
        return inTurn(true, endpoint.url.withPrompts(prompts, endpoint.ownPrompts), onSend, reader);
    }

    /**
     * @param ofXml whether to ask for the schema of {@code format=xml}, or for that of the other
     *     formats
     */
    public <T> T readSchema(boolean ofXml, Runnable onSend, BodyReader<T> reader)
            throws RequestFailure {
        try {
            return inTurn(false, endpoint.url.schema(ofXml), onSend, reader);
        } catch (RequestFailure failure) {
            throw failure.notOfRows("");
        }
    }

    private <T> T inTurn(boolean forReport, HttpUrl url, Runnable onSend, BodyReader<T> reader)
            throws RequestFailure {
        RequestGate.Pass pass = exchange.enter(RequestGates.find(endpoint.gate), forReport);
        Exception failure = null;
        try {
            // Only a report proves a password: a tenant may hand its XSD to anyone.
            return get(
                    url,
                    onSend,
                    pass,
                    body -> {
                        if (forReport) {
                            pass.accepted();
                        }
                        return reader.read(body);
                    });
        } catch (RequestFailure | RuntimeException e) {
            failure = e;
            throw e;
        } finally {
            pass.leave(failure);
        }
    }

    private <T> T get(HttpUrl url, Runnable onSend, RequestGate.Pass pass, BodyReader<T> reader)
            throws RequestFailure {
        for (boolean renewed = false; ; renewed = true) {
            String authorization = endpoint.signIn.authorization(exchange);
            if (endpoint.signIn instanceof OAuthSignIn) {
                pass.accepted();
            }
            // Asking for gzip ourselves keeps the client from unzipping, so that Body can limit it.
            Request.Builder request =
                    new Request.Builder().url(url).header("Accept-Encoding", "gzip");
            if (authorization != null) {
                request.header("Authorization", authorization);
            }
            onSend.run();
            long began = System.nanoTime();
            try (Response response = exchange.send(request)) {
                if (response.code() == 200) {
                    return read(response, reader, began);
                }
                if (response.code() != 401
                        || renewed
                        || !endpoint.signIn.renew(authorization, exchange)) {
                    throw failure(response);
                }
            }
        }
    }

    private <T> T read(Response response, BodyReader<T> reader, long began) throws RequestFailure {
        Body body = new Body(response, endpoint.transport.stallTimeout);
        String start = "";
        try (body) {
            start = body.start();
            if (Exchange.looksLikePage(start)
                    || (exchange.isPage(response)
                            && start.strip().startsWith("<")
                            && !start.contains("Report_"))) {
                throw exchange.passingFailure(
                        response, new String(body.readNBytes(Exchange.MAX_PEEK), UTF_8));
            }
            if (start.isEmpty()) {
                throw new RequestFailure(
                        Reason.BROKEN,
                        "Workday answered " + exchange.status(response) + " with an empty body");
            }
            return reader.read(body);
        } catch (IOException e) {
            IOException lost = body.wireFailure();
            if (lost != null || !(e instanceof BadDocumentException)) {
                throw exchange.broken(lost != null ? lost : e, response.request().url(), began);
            }
            Flaw flaw = ((BadDocumentException) e).flaw;
            if (flaw == Flaw.FOREIGN) {
                refuseOtherFormat(start);
            }
            // Rows must not be quoted, whatever is wrong around them.
            boolean quotable =
                    flaw == Flaw.FOREIGN
                            && !start.contains("Report_")
                            && start.strip().lines().count() <= (start.startsWith("{") ? 20 : 1);
            throw new RequestFailure(
                    flaw == Flaw.MALFORMED ? Reason.MALFORMED : Reason.BROKEN,
                    exchange.describe(response, quotable ? start : "")
                            + ", which "
                            + e.getMessage());
        }
    }

    private void refuseOtherFormat(String start) {
        Matcher report = REPORT_START.matcher(start);
        if (report.find()) {
            String sent = report.group(1) != null ? "json" : "xml";
            if (!endpoint.url.format().endsWith(sent)) {
                throw Errors.report(
                                "%s was asked for format=%s, but sent format=%s.",
                                endpoint.url, endpoint.url.format(), sent)
                        .withRemedy(Remedy.ASK_FOR_SENT_FORMAT);
            }
        }
    }

    /** Returns a failure that may pass, and throws one that will not. */
    private RequestFailure failure(Response response) {
        int status = response.code();
        // The body of a success may be rows, which must not be quoted.
        String body = response.isSuccessful() ? "" : exchange.peek(response);
        String answer = exchange.describe(response, body);
        if (status == 401) {
            throw Errors.of(
                    WorkdayException.Kind.SIGN_IN,
                    "Cannot sign in to %s: %s. %s",
                    endpoint.url,
                    answer,
                    endpoint.signIn.advice());
        }

        if (status == 404) {
            throw Errors.report("Cannot read %s: %s.", endpoint.url, answer)
                    .withRemedy(Remedy.CHECK_REPORT_NAME);
        }
        boolean refused =
                (status >= 400 && status < 500 && !List.of(406, 408, 413, 429).contains(status))
                        || (status == 500 && REFUSED_IN_500.matcher(body).find());
        if (refused) {
            throw Errors.report(
                    "Cannot read %s: %s. %s", endpoint.url, answer, advice(response, body));
        }
        return exchange.passingFailure(response, body);
    }

    private static String advice(Response response, String body) {
        if (response.code() == 400 || body.toLowerCase(Locale.ROOT).contains("validation error")) {
            return "Check the names and values of the prompts against the report's. Sent were "
                    + response.request().url().queryParameterNames()
                    + ".";
        }

        return "Ask the Workday admin to share the report with this user, and to grant access to its data source and fields.";
    }

    @Override
    public void close() {
        exchange.close();
    }
}
