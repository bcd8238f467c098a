package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.net.URLEncoder;
import java.security.KeyPair;
import java.security.PublicKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The tenant's integration user and API client. All of it can be changed while it runs.
 * Thread-safe.
 */
public final class SignIn {
    static final String DEFAULT_USERNAME = "isu";
    static final String DEFAULT_PASSWORD = "simulated-password";
    static final String DEFAULT_CLIENT_ID = "simulated-client";
    static final String DEFAULT_CLIENT_SECRET = "simulated-client-secret";
    static final String DEFAULT_REFRESH_TOKEN = "simulated-refresh-token";

    private static final String JWT_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer";

    private final Clock clock;
    private final String tokenUrl;
    private final Map<String, Instant> accessTokenExpiries = new HashMap<>();
    private String username = DEFAULT_USERNAME;
    private String password = DEFAULT_PASSWORD;
    private String clientId = DEFAULT_CLIENT_ID;
    private String clientSecret = DEFAULT_CLIENT_SECRET;
    private String refreshToken = DEFAULT_REFRESH_TOKEN;
    private String accessTokenPrefix = "simulated-access-token";
    private Duration tokenLifetime = Duration.ofHours(1);
    @Nullable private Long expiresIn = 3600L;
    @Nullable private PublicKey jwtKey;
    private boolean required = true;
    private boolean rotating;
    private boolean refreshTokenRevoked;
    private int invalidGrantStatus = 401;
    private int rotations;
    private int tokensIssued;
    private int failures;
    private int failuresInARow;
    private int lockAfter = Integer.MAX_VALUE;

    SignIn(Clock clock, String tokenUrl) {
        this.clock = clock;
        this.tokenUrl = tokenUrl;
    }

    public synchronized String username() {
        return username;
    }

    public synchronized String password() {
        return password;
    }

    public synchronized String clientId() {
        return clientId;
    }

    public synchronized String clientSecret() {
        return clientSecret;
    }

    /** The refresh token that is valid now. */
    public synchronized String refreshToken() {
        return rotations == 0 ? refreshToken : refreshToken + "-" + rotations;
    }

    public String tokenUrl() {
        return tokenUrl;
    }

    /** An Authorization header with the current user and password. */
    public synchronized String basicHeader() {
        return "Basic "
                + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
    }

    public synchronized SignIn user(String username, String password) {
        this.username = username;
        return changePassword(password);
    }

    public synchronized SignIn changePassword(String password) {
        this.password = password;
        return this;
    }

    public synchronized SignIn client(String clientId, String clientSecret, String refreshToken) {
        this.clientId = clientId;
        this.clientSecret = clientSecret;
        this.refreshToken = refreshToken;
        rotations = 0;
        refreshTokenRevoked = false;
        return this;
    }

    /** With false, reports are served to anyone. */
    public synchronized SignIn required(boolean required) {
        this.required = required;
        return this;
    }

    /** Accepts JWTs that are signed with this RSA key's private half. */
    public synchronized SignIn trustJwtKey(PublicKey key) {
        jwtKey = key;
        return this;
    }

    /** Makes and trusts a key pair, and returns its private key as PKCS #8 PEM. */
    public String newJwtPrivateKey() {
        KeyPair pair = Jwt.newKeyPair();
        trustJwtKey(pair.getPublic());
        return Jwt.pem(pair.getPrivate());
    }

    /** How access tokens start, so that a test can search its logs for them. */
    public synchronized SignIn accessTokenPrefix(String prefix) {
        accessTokenPrefix = prefix;
        return this;
    }

    /** How long new access tokens last on the tenant's clock, and say they do. Default one hour. */
    public synchronized SignIn tokenLifetime(Duration lifetime) {
        tokenLifetime = lifetime;
        return expiresIn(lifetime.toSeconds());
    }

    /** What token replies say in {@code expires_in}, true or not. */
    public synchronized SignIn expiresIn(long seconds) {
        expiresIn = seconds;
        return this;
    }

    public synchronized SignIn omitExpiresIn() {
        expiresIn = null;
        return this;
    }

    /** With true, each use of the refresh token replaces it. */
    public synchronized SignIn rotateRefreshTokens(boolean rotating) {
        this.rotating = rotating;
        return this;
    }

    /** Ends all access tokens issued so far. */
    public synchronized SignIn expireAccessTokens() {
        accessTokenExpiries.clear();
        return this;
    }

    /** Ends the refresh token and all access tokens, until {@link #client} sets a new one. */
    public synchronized SignIn revokeRefreshToken() {
        refreshTokenRevoked = true;
        return expireAccessTokens();
    }

    /** The status that comes with {@code invalid_grant}: 401, the default, or 400. */
    public synchronized SignIn invalidGrantStatus(int status) {
        invalidGrantStatus = status;
        return this;
    }

    /** Locks the account after this many failed sign-ins in a row. */
    public synchronized SignIn lockAfter(int failures) {
        lockAfter = failures;
        return this;
    }

    public synchronized boolean isLocked() {
        return failuresInARow >= lockAfter;
    }

    public synchronized SignIn unlock() {
        failuresInARow = 0;
        return this;
    }

    /**
     * Refused passwords and token requests. An expired access token is not one, nor is a request
     * without credentials.
     */
    public synchronized int failedSignIns() {
        return failures;
    }

    /** As {@link #authorize}, for an interface that takes no password. */
    synchronized void authorizeToken(Incoming request) {
        if (required && request.authorization("Bearer").isEmpty()) {
            throw new Refusal(401, "An access token is required.");
        }
        authorize(request);
    }

    synchronized void authorize(Incoming request) {
        if (!required) {
            return;
        }
        Optional<String> basic = request.basicCredentials();
        if (basic.isPresent()) {
            if (!attempt(basic.get().equals(username + ":" + password))) {
                throw new Refusal(401, Fault.explanation(401));
            }
            return;
        }
        String token =
                request.authorization("Bearer")
                        .orElseThrow(() -> new Refusal(401, "Authentication is required."));
        Instant expiry = accessTokenExpiries.get(token);
        if (isLocked() || expiry == null || !clock.instant().isBefore(expiry)) {
            throw new Refusal(401, "The access token is invalid or has expired.");
        }
    }

    synchronized Reply issueToken(Incoming request, Map<String, List<String>> form) {
        Function<String, String> field = name -> form.getOrDefault(name, List.of("")).get(0);
        String grant = field.apply("grant_type");
        if (grant.equals(JWT_GRANT)) {
            Optional<String> flaw =
                    Jwt.flaw(field.apply("assertion"), jwtKey, clientId, username, clock.instant());
            return attempt(flaw.isEmpty())
                    ? Reply.json(200, newAccessToken())
                    : error(
                            invalidGrantStatus,
                            "invalid_grant",
                            flaw.orElse("The account is locked."));
        }
        if (!grant.equals("refresh_token")) {
            return error(
                    400,
                    "unsupported_grant_type",
                    "Post a form whose grant_type is refresh_token or " + JWT_GRANT + ".");
        }
        String client =
                request.basicCredentials()
                        .orElse(field.apply("client_id") + ":" + field.apply("client_secret"));
        // RFC 6749 has clients form-encode both parts of the header; many don't.
        if (!client.equals(clientId + ":" + clientSecret)
                && !client.equals(
                        URLEncoder.encode(clientId, UTF_8)
                                + ":"
                                + URLEncoder.encode(clientSecret, UTF_8))) {
            attempt(false);
            return error(401, "invalid_client", "The client id or secret is wrong.");
        }
        if (!attempt(!refreshTokenRevoked && field.apply("refresh_token").equals(refreshToken()))) {
            return error(
                    invalidGrantStatus,
                    "invalid_grant",
                    "The refresh token is invalid or has been revoked.");
        }
        if (rotating) {
            rotations++;
        }
        Map<String, Object> reply = newAccessToken();
        reply.put("refresh_token", refreshToken());
        return Reply.json(200, reply);
    }

    private boolean attempt(boolean credentialsAreRight) {
        if (credentialsAreRight && !isLocked()) {
            failuresInARow = 0;
            return true;
        }
        failures++;
        failuresInARow++;
        return false;
    }

    private Map<String, Object> newAccessToken() {
        String token = accessTokenPrefix + "-" + ++tokensIssued;
        accessTokenExpiries.put(token, clock.instant().plus(tokenLifetime));
        Map<String, Object> reply = new LinkedHashMap<>();
        reply.put("access_token", token);
        reply.put("token_type", "Bearer");
        if (expiresIn != null) {
            reply.put("expires_in", expiresIn);
        }
        return reply;
    }

    private static Reply error(int status, String code, String description) {
        return Reply.json(
                status, new TreeMap<>(Map.of("error", code, "error_description", description)));
    }
}
