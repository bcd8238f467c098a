package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.http.Client;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.http.ProxyEnvironment;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.VisibleForTesting;

import okhttp3.Request;
import okhttp3.Response;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks for a report or its XSD, and knows how Workday refuses them. */
@Internal
public final class ReportClient extends Client {
    private static final Pattern REFUSED_IN_500 =
            Pattern.compile("(?i)not authorized|validation error");
    private static final Pattern REPORT_START =
            Pattern.compile("(\"Report_Entry\")|<(\\w+:)?Report_Data");
    private static final Set<Integer> CLIENT_ERRORS_THAT_MAY_PASS = Set.of(406, 408, 413, 429);

    private final ReportUrl url;

    public ReportClient(Endpoint endpoint) {
        this(endpoint, ProxyEnvironment.ofThisProcess());
    }

    @VisibleForTesting
    public ReportClient(Endpoint endpoint, ProxyEnvironment proxies) {
        super(endpoint, proxies);
        this.url = new ReportUrl(endpoint.address);
    }

    public <T> T readReport(Map<String, String> prompts, Runnable onSend, BodyReader<T> reader)
            throws RequestFailure {
        return askForRows(
                new Request.Builder().url(url.withPrompts(prompts, endpoint.ownPrompts)),
                onSend,
                reader);
    }

    public <T> T readSchema(ReportFormat format, Runnable onSend, BodyReader<T> reader)
            throws RequestFailure {
        return askForSchema(
                new Request.Builder().url(url.schema(format == ReportFormat.XML)), onSend, reader);
    }

    @Override
    protected boolean mayHoldRows(String start) {
        return start.contains("Report_");
    }

    @Override
    protected void refuseForeign(String start) {
        Matcher report = REPORT_START.matcher(start);
        if (report.find()) {
            String sent = report.group(1) != null ? "json" : "xml";
            if (!url.format().endsWith(sent)) {
                throw Errors.report(
                                "%s was asked for format=%s, but sent format=%s.",
                                endpoint.address, url.format(), sent)
                        .withRemedy(Remedy.ASK_FOR_SENT_FORMAT);
            }
        }
    }

    @Override
    protected void refuse(Response response, String body, String answer) {
        int status = response.code();
        if (status == 404) {
            throw Errors.report("Cannot read %s: %s.", endpoint.address, answer)
                    .withRemedy(Remedy.CHECK_REPORT_NAME);
        }
        boolean clientError =
                status >= 400 && status < 500 && !CLIENT_ERRORS_THAT_MAY_PASS.contains(status);
        if (clientError || (status == 500 && REFUSED_IN_500.matcher(body).find())) {
            throw Errors.report(
                    "Cannot read %s: %s. %s", endpoint.address, answer, advice(response, body));
        }
    }

    private static String advice(Response response, String body) {
        if (response.code() == 400 || body.toLowerCase(Locale.ROOT).contains("validation error")) {
            return "Check the names and values of the prompts against the report's. Sent were "
                    + response.request().url().queryParameterNames()
                    + ".";
        }
        return "Ask the Workday admin to share the report with this user, and to grant access to its data source and fields.";
    }
}
