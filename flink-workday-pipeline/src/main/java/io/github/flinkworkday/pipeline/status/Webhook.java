package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.destination.Loopback;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.apache.commons.lang3.math.NumberUtils;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An address that takes JSON. Its URL is its secret, so no message shows any part of it. */
@Internal
public final class Webhook {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final int TOO_MANY_REQUESTS = 429;
    private static final int REQUEST_TIMEOUT = 408;
    private static final int SERVER_ERRORS = 500;
    private static final int LONGEST_REASON = 100;

    /** Such as Slack's {@code channel_is_archived}. Other answers may quote the request. */
    private static final Pattern REASON = Pattern.compile("[A-Za-z_ .,']+");

    /** Shorter parts of a URL are plain words, such as {@code hooks}. */
    private static final Pattern SECRET_PART = Pattern.compile("\\w{6,}");

    private static final String SENT_LATER = "The next run or status sends it.";

    /** Whether alerts may cross the network in plain text. */
    @Internal
    public enum PlainHttp {
        REFUSED,
        ALLOWED
    }

    private final Supplier<String> url;
    private final Function<HttpUrl, OkHttpClient.Builder> clients;
    private final PlainHttp plainHttp;

    /**
     * Refuses a wrong URL now, and not when a table has failed.
     *
     * @param url looks the URL up anew, so that a rotated one is picked up
     * @param clients gives a client that goes through the process's proxy
     */
    public Webhook(
            Supplier<String> url,
            Function<HttpUrl, OkHttpClient.Builder> clients,
            PlainHttp plainHttp) {
        this.url = url;
        this.clients = clients;
        this.plainHttp = plainHttp;
        try {
            address();
        } catch (WorkdayException e) {
            LoggerFactory.getLogger(Webhook.class)
                    .debug("The URL may be there when an alert is due.", e);
        }
    }

    void post(String json) {
        HttpUrl address = address();
        Request.Builder request =
                new Request.Builder()
                        .url(address)
                        .post(RequestBody.create(json, MediaType.get("application/json")));
        if (!address.username().isEmpty()) {
            request.header(
                    "Authorization",
                    Credentials.basic(address.username(), address.password(), UTF_8));
        }
        OkHttpClient client =
                clients.apply(address).followRedirects(false).callTimeout(PATIENCE).build();
        try (Response response = send(client, request.build())) {
            if (!response.isSuccessful()) {
                throw notSent(
                        "the webhook answered " + response.code() + reasonIn(response, address),
                        adviceFor(response.code()));
            }
        } catch (IOException e) {
            throw notSent(
                    "the webhook could not be reached (" + e.getClass().getSimpleName() + ")",
                    SENT_LATER);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw notSent("the command was interrupted", SENT_LATER);
        } finally {
            client.connectionPool().evictAll();
        }
    }

    private HttpUrl address() {
        HttpUrl address = HttpUrl.parse(url.get().strip());
        if (address == null) {
            throw notAUrl();
        } else if (!address.isHttps()
                && !Loopback.isHost(address.host())
                && plainHttp == PlainHttp.REFUSED) {
            throw ExplainedException.wrongInput(
                    "--notify has a plain http URL of another host, so its secret and the alerts would cross the network unencrypted. Use https, or pass --notify-insecure if that is meant.");
        }
        return address;
    }

    /** Sends once more if the webhook asks for a short wait. */
    private static Response send(OkHttpClient client, Request request)
            throws IOException, InterruptedException {
        Response first = client.newCall(request).execute();
        long seconds = NumberUtils.toLong(first.header("Retry-After"), 1);
        if (first.code() != TOO_MANY_REQUESTS || seconds > PATIENCE.toSeconds()) {
            return first;
        }
        first.close();
        TimeUnit.SECONDS.sleep(seconds);
        return client.newCall(request).execute();
    }

    private static String reasonIn(Response response, HttpUrl address) throws IOException {
        String reason = response.peekBody(LONGEST_REASON).string().strip();
        boolean quotesUrl =
                SECRET_PART
                        .matcher(address.toString())
                        .results()
                        .anyMatch(part -> reason.contains(part.group()));
        return REASON.matcher(reason).matches() && !quotesUrl ? " (" + reason + ")" : "";
    }

    private static String adviceFor(int status) {
        boolean passes =
                status == TOO_MANY_REQUESTS || status == REQUEST_TIMEOUT || status >= SERVER_ERRORS;
        return passes
                ? SENT_LATER
                : "No alert will arrive until --notify has the URL of a webhook that works.";
    }

    private static ExplainedException notAUrl() {
        return ExplainedException.wrongInput(
                "--notify takes a URL that starts with https://, or ${env:NAME} or ${file:PATH} for one.");
    }

    private static ExplainedException notSent(String why, String advice) {
        return ExplainedException.needsAPerson(
                "The alert was not sent, since " + why + ". " + advice);
    }
}
