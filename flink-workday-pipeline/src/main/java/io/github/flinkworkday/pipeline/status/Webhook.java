package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.connector.report.Proxies;
import io.github.flinkworkday.connector.report.Secret;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

import java.io.IOException;
import java.time.Duration;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An address that takes JSON. Its URL is its secret, so no message shows any part of it. */
final class Webhook {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Secret url;

    Webhook(String url) {
        this.url = new Secret("--notify", url);
        if (!url.strip().matches("\\$\\{(env|file):.+}") && HttpUrl.parse(url.strip()) == null) {
            throw notAUrl();
        }
    }

    void post(String json) {
        HttpUrl address = HttpUrl.parse(url.resolve().strip());
        if (address == null) {
            throw notAUrl();
        }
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
                Proxies.clientFor(address).followRedirects(false).callTimeout(PATIENCE).build();
        try (Response response = client.newCall(request.build()).execute()) {
            if (!response.isSuccessful()) {
                throw notSent("the webhook answered " + response.code());
            }
        } catch (IOException e) {
            throw notSent(
                    "the webhook could not be reached (" + e.getClass().getSimpleName() + ")");
        } finally {
            client.connectionPool().evictAll();
        }
    }

    private static ExplainedException notAUrl() {
        return ExplainedException.wrongInput(
                "--notify takes a URL that starts with https://, or ${env:NAME} or ${file:PATH} for one.");
    }

    private static ExplainedException notSent(String why) {
        return ExplainedException.needsAPerson(
                "The alert was not sent, since " + why + ". The next run or status sends it.");
    }
}
