package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.budget.RetryPolicy;
import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Body;
import io.github.flinkworkday.connector.http.Client;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.http.ProxyEnvironment;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.decoder.JsonValue;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Sends one request of WQL, and knows how Workday refuses it. */
final class WqlClient extends Client {
    /** The most rows that Workday gives of one query. */
    static final int MOST_ROWS = 1_000_000;

    private static final int LONGEST_GET = 2048;
    private static final int LONGEST_POST = 16_000;
    private static final MediaType JSON = MediaType.get("application/json");
    private static final Pattern HAS_ROWS = Pattern.compile("\"data\"\\s*:(?!\\s*\\[\\s*])");
    private static final Pattern TOO_MANY_ROWS =
            Pattern.compile(
                    "(?i)(1,?000,?000|million|too many|(more than|exceeds|limit of) [\\d,]+|maximum( number of)?) (rows|results|records|instances)");
    private static final Pattern TIMED_OUT =
            Pattern.compile("(?i)\\btimed[ -]out\\b|\\btime limit\\b");
    private static final Pattern NOT_SECURED =
            Pattern.compile("(?i)security configuration|not authorized");
    private static final Set<Integer> CLIENT_ERRORS_THAT_MAY_PASS = Set.of(406, 408, 413, 429);
    private static final Set<Integer> OF_A_LOST_RESULT = Set.of(400, 404, 409, 410);

    /** What discovery answers for what it does not have. */
    static final class NotFound extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final WorkdayException error;

        NotFound(WorkdayException error) {
            super(null, null, false, false);
            this.error = error;
        }
    }

    final WqlUrl url;

    WqlClient(Endpoint endpoint) {
        super(endpoint, ProxyEnvironment.ofThisProcess());
        this.url = new WqlUrl(endpoint.address);
    }

    RetryPolicy retries() {
        return endpoint.retries;
    }

    /** Some tenants forbid POST alone, so it is only for a query that is too long for GET. */
    <T> T run(WqlQuery query, long offset, int limit, Traffic traffic, BodyReader<T> reader)
            throws RequestFailure {
        String text = query.toString();
        if (text.length() > LONGEST_POST) {
            throw Errors.settings(
                    "The query has %d characters, and WQL takes %d. Select fewer fields in 'wql.query', or shorten its conditions. From a catalog's table, select columns by name, for UNNEST or COUNT(*) in a subquery.",
                    text.length(), LONGEST_POST);
        }
        HttpUrl.Builder data =
                url.resource("data")
                        .addQueryParameter("limit", String.valueOf(limit))
                        .addQueryParameter("offset", String.valueOf(offset));
        String encoded = URLEncoder.encode(text, UTF_8).replace("+", "%20");
        Request.Builder request = new Request.Builder().header("Accept", JSON.toString());
        if (encoded.length() <= LONGEST_GET) {
            data.addEncodedQueryParameter("query", encoded);
        } else {
            String json =
                    "{\"query\":\""
                            + new String(JsonStringEncoder.getInstance().quoteAsString(text))
                            + "\"}";
            request.post(RequestBody.create(json.getBytes(UTF_8), JSON));
        }
        return askForRows(request.url(data.build()), traffic::paceRequest, reader);
    }

    /**
     * @throws NotFound for a 404
     */
    JsonValue describe(HttpUrl resource, Traffic traffic) throws RequestFailure {
        Request.Builder request =
                new Request.Builder().url(resource).header("Accept", JSON.toString());
        return askForSchema(request, traffic::paceRequest, WqlClient::objectIn);
    }

    /** An answer that tells of an error is a failure, whatever its status. */
    static JsonValue objectIn(Body body) throws IOException {
        JsonValue answer = JsonValue.read(body);
        if (answer.get("error").hasContent()
                || answer.get("errors").hasContent()
                || !answer.hasContent()) {
            throw BadDocumentException.foreign("what was asked for");
        }
        return answer;
    }

    @Override
    protected boolean mayHoldRows(String start) {
        return HAS_ROWS.matcher(start).find();
    }

    @Override
    protected void refuseForeign(String start) {}

    @Override
    protected void refuse(Response response, String body, String answer) throws RequestFailure {
        int status = response.code();
        String offset = response.request().url().queryParameter("offset");
        boolean ofRows = response.request().url().encodedPath().endsWith("/data");
        String said = inWords(response, body, answer);
        if (ofRows && status != 429 && TOO_MANY_ROWS.matcher(body).find()) {
            throw new RequestFailure(Reason.TOO_LARGE, said);
        } else if (ofRows && status == 400 && TIMED_OUT.matcher(body).find()) {
            throw new RequestFailure(Reason.TOO_SLOW, said);
        } else if (ofRows && !"0".equals(offset) && OF_A_LOST_RESULT.contains(status)) {
            // The same text was good for the first page.
            throw new RequestFailure(
                    Reason.SERVER_ERROR, "the result expired before its last page: " + said);
        }
        boolean clientError =
                status >= 400 && status < 500 && !CLIENT_ERRORS_THAT_MAY_PASS.contains(status);
        if (clientError || (status == 500 && NOT_SECURED.matcher(body).find())) {
            WorkdayException error =
                    status == 400 && ofRows
                            ? Errors.report("Cannot read %s: %s.", endpoint.address, said)
                                    .withRemedy(Remedy.CORRECT_QUERY)
                            : Errors.report(
                                    "Cannot read %s: %s. %s",
                                    endpoint.address, said, advice(response));
            throw status == 404 && !ofRows ? new NotFound(error) : error;
        }
    }

    /** Each entry of an error's body, and the id by which Workday's support finds the request. */
    private String inWords(Response response, String body, String answer) {
        List<String> entries = new ArrayList<>();
        for (JsonValue entry : entriesOf(body)) {
            String words =
                    Stream.of("error", "field", "location", "path", "code")
                            .map(entry::text)
                            .filter(part -> !part.isBlank())
                            .collect(Collectors.joining("; "));
            if (!words.isEmpty()) {
                entries.add('"' + excerpt(words) + '"');
            }
        }
        String requestId = excerpt(response.header("Wd-Stat-Request-Id", ""));
        return (entries.isEmpty()
                        ? answer
                        : "Workday answered " + response.code() + " " + String.join(", ", entries))
                + (requestId.isEmpty() ? "" : " (request " + requestId + ")");
    }

    private static List<JsonValue> entriesOf(String body) {
        try {
            JsonValue error = JsonValue.read(new ByteArrayInputStream(body.getBytes(UTF_8)));
            List<JsonValue> entries = new ArrayList<>(List.of(error));
            entries.addAll(error.list("errors"));
            return entries;
        } catch (IOException noJson) {
            return List.of();
        }
    }

    private static String advice(Response response) {
        switch (response.code()) {
            case 403:
                return "Ask the Workday admin to give the API client the scope System and those of the data source, and this user the domain Workday Query Language and those of the fields; a new scope needs a new refresh token."
                        + (response.request().method().equals("POST")
                                ? " Some tenants refuse only long queries, which go by POST: try one with fewer fields."
                                : "");

            case 500:
                return "Ask the Workday admin to give this user the domains of the data source's parameters.";
            default:
                return "Check the host and the tenant in the address, which is like https://HOST/ccx/api/wql/v1/TENANT.";
        }
    }
}
