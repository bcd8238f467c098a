package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import okhttp3.FormBody;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.Response;

import javax.annotation.Nullable;

import java.io.CharConversionException;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

import static java.util.Objects.requireNonNull;

/** Bearer tokens, obtained with a refresh token or with a signed assertion. */
@Internal
public final class OAuthSignIn extends SignIn {
    private static final long serialVersionUID = 1L;

    private static final long ASSUMED_LIFE_SECONDS = 55 * 60;

    /** Shared by all readers in a process: a rotated refresh token voids the one before it. */
    private static final Map<HashValue128, Tokens> TOKENS = new ConcurrentHashMap<>();

    private final String tokenUrl;
    private final Secret clientId;
    @Nullable private final Secret clientSecret;
    @Nullable private final Secret refreshToken;
    @Nullable private final JwtAssertion assertion;
    private final boolean clientInHeader;
    private final boolean storesRotated;

    private OAuthSignIn(
            String tokenUrl,
            Secret clientId,
            @Nullable Secret clientSecret,
            @Nullable Secret refreshToken,
            @Nullable JwtAssertion assertion,
            boolean clientInHeader,
            boolean storesRotated) {
        this.tokenUrl = tokenUrl;
        this.clientId = clientId;
        this.clientSecret = clientSecret;
        this.refreshToken = refreshToken;
        this.assertion = assertion;
        this.clientInHeader = clientInHeader;
        this.storesRotated = storesRotated;
    }

    public static String checkTokenUrl(String text, boolean allowInsecure) {
        HttpUrl url = HttpUrl.parse(text.strip());
        if (url == null) {
            throw Errors.settings(
                    "'oauth.token-url' is not a web address. Copy it whole from Workday, starting with https://.");
        }
        Address.check(new OptionName("oauth.token-url", "'oauth.token-url'"), url, allowInsecure);
        return url.toString();
    }

    public static SignIn byRefreshToken(
            String tokenUrl,
            Secret clientId,
            Secret clientSecret,
            Secret refreshToken,
            boolean clientInHeader,
            boolean storesRotated) {
        return new OAuthSignIn(
                tokenUrl,
                clientId,
                clientSecret,
                refreshToken,
                null,
                clientInHeader,
                storesRotated);
    }

    public static SignIn byAssertion(
            String tokenUrl, Secret clientId, Secret username, Secret privateKey, String audience) {
        return new OAuthSignIn(
                tokenUrl,
                clientId,
                null,
                null,
                new JwtAssertion(clientId, username, privateKey, audience),
                /* clientInHeader= */ false,
                /* storesRotated= */ false);
    }

    @Override
    String authorization(Exchange exchange) throws RequestFailure {
        Tokens tokens = tokens();
        synchronized (tokens) {
            try {
                String access = tokens.access;
                if (access == null || System.nanoTime() - tokens.expiresAtNanos > 0) {
                    requirePlaceForRotated();
                    access = buy(tokens, exchange);
                }
                return "Bearer " + exchange.redactor.remember(access);
            } catch (RequestFailure failure) {
                throw failure.notOfRows("no token came from " + shownUrl() + ": ");
            } finally {
                storeRotated(tokens);
            }
        }
    }

    @Override
    boolean renew(@Nullable String refused, Exchange exchange) {
        Tokens tokens = tokens();
        synchronized (tokens) {
            if (("Bearer " + tokens.access).equals(refused)) {
                tokens.access = null;
            }
        }
        return true;
    }

    @Override
    String advice() {
        return assertion == null
                ? "Check 'oauth.client-id', 'oauth.client-secret', 'oauth.refresh-token' and 'oauth.token-url', and the API client's scope."
                : "Check 'oauth.client-id', 'username', 'oauth.private-key-secret', 'oauth.audience' and 'oauth.token-url', and the API client's scope.";
    }

    private Tokens tokens() {
        return TOKENS.computeIfAbsent(
                keyOf(
                        assertion != null
                                ? assertion.identity()
                                : requireNonNull(refreshToken).resolve()),
                key -> new Tokens());
    }

    private HashValue128 keyOf(String grant) {
        return Hashing.xxh3_128()
                .hashCharsTo128Bits(
                        String.join(
                                "\n",
                                tokenUrl,
                                clientId.resolve(),
                                clientSecret == null ? "" : clientSecret.resolve(),
                                grant));
    }

    /** Puts the newest refresh token in place of a spent one, for the next process. */
    private void storeRotated(Tokens tokens) {
        String newest = tokens.rotated;
        if (refreshToken == null || newest == null || !storesRotated) {
            return;
        }
        String stored = refreshToken.resolve();
        // A token that we don't know was put there by someone else, and may be newer still.
        if (stored.equals(newest) || TOKENS.get(keyOf(stored)) != tokens) {
            return;
        }
        SecretFile file = refreshToken.file();
        if (file == null) {
            throw lostRotated("'oauth.refresh-token' refers to no file");
        }
        TOKENS.put(keyOf(newest), tokens);
        try {
            file.replace(newest);
        } catch (IOException e) {
            throw lostRotated(file + " can't be replaced (" + e.getClass().getSimpleName() + ")");
        }
    }

    /** A token that is kept in a file is not spent unless its successor could take its place. */
    private void requirePlaceForRotated() {
        SecretFile file = storesRotated ? requireNonNull(refreshToken).file() : null;
        if (file != null && !file.isReplaceable()) {
            throw Errors.settings(
                    "The refresh token was not used: Workday may replace it, and the new one could not be kept in %s. Let this user write that file and its folder. If the token does not rotate, set 'oauth.store-rotated-token' to 'false'.",
                    file);
        }
    }

    private WorkdayException lostRotated(String reason) {
        return Errors.of(
                WorkdayException.Kind.SIGN_IN,
                "%s has rotated the refresh token, but %s, so the next run could not sign in. Get a new token, and keep it as ${file:PATH} in a file and folder that this user may write. If it need last only as long as the process, set 'oauth.store-rotated-token' to 'false'.",
                shownUrl(),
                reason);
    }

    private String buy(Tokens tokens, Exchange exchange) throws RequestFailure {
        Map<String, String> reply;
        long began = System.nanoTime();
        try (Response response = exchange.send(tokenRequest(tokens, exchange.redactor))) {
            if (response.code() >= 400
                    && response.code() < 500
                    && response.code() != 429
                    && response.code() != 408) {
                throw Errors.of(
                        WorkdayException.Kind.SIGN_IN,
                        "Cannot sign in at %s: %s. %s",
                        shownUrl(),
                        exchange.describe(response),
                        advice());
            }
            if (response.code() != 200 || exchange.isPage(response)) {
                throw exchange.passingFailure(response);
            }
            reply = parse(response.peekBody(Exchange.MAX_PEEK).bytes());
        } catch (JsonProcessingException | CharConversionException e) {
            // The parser's message could quote a token.
            throw new RequestFailure(RequestFailure.Reason.BROKEN, "its answer is not JSON");
        } catch (IOException e) {
            throw exchange.broken(e, HttpUrl.get(tokenUrl), began);
        }
        if (!reply.getOrDefault("refresh_token", "").isEmpty()) {
            tokens.rotated = reply.get("refresh_token");
        }
        String access = reply.get("access_token");
        if (access == null || !access.matches("[!-~]+")) {
            throw new RequestFailure(
                    RequestFailure.Reason.BROKEN,
                    "its answer holds no usable access_token (see 'oauth.token-url')");
        }
        String expiresIn = reply.getOrDefault("expires_in", "");
        long life =
                expiresIn.matches("[1-9]\\d{0,8}")
                        ? Long.parseLong(expiresIn) * 9 / 10
                        : ASSUMED_LIFE_SECONDS;
        tokens.access = access;
        tokens.expiresAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(life);

        return access;
    }

    /** Without the query, which may hold a gateway's key. */
    private String shownUrl() {
        return tokenUrl.replaceFirst("\\?.*", "");
    }

    private Request.Builder tokenRequest(Tokens tokens, Redactor redactor) {
        Request.Builder request = new Request.Builder().url(tokenUrl);
        FormBody.Builder form = new FormBody.Builder();
        if (assertion != null) {
            form.add("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")
                    .add("assertion", redactor.remember(assertion.sign(Instant.now())));
            return request.post(form.build()).header("Accept", "application/json");
        }
        String refresh =
                tokens.rotated != null ? tokens.rotated : requireNonNull(refreshToken).resolve();
        form.add("grant_type", "refresh_token").add("refresh_token", redactor.remember(refresh));
        Secret secret = requireNonNull(clientSecret);
        if (clientInHeader) {
            request.header(
                    "Authorization",
                    BasicSignIn.header(clientId.resolve(), secret.resolve(), redactor));
        } else {
            form.add("client_id", clientId.resolve())
                    .add("client_secret", redactor.remember(secret.resolve()));
        }
        return request.post(form.build()).header("Accept", "application/json");
    }

    private static Map<String, String> parse(byte[] json) throws IOException {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextFieldName();
                    name != null;
                    name = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                if (value.isScalarValue() && value != JsonToken.VALUE_NULL) {
                    fields.put(name, parser.getText());
                }
                parser.skipChildren();
            }
        }
        return fields;
    }

    /** The access token that a grant returned, and the refresh token to use next. */
    private static final class Tokens {
        @Nullable String access;
        @Nullable String rotated;
        long expiresAtNanos;
    }
}
