package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class SignInTest extends TenantFixture {

    private final SignIn signIn =
            tenant.signIn()
                    .client("id", "CANARY-secret", "CANARY-refresh")
                    .accessTokenPrefix("CANARY");

    @Test
    void wrongPasswordsAreCountedAndLockTheAccount() {
        String old = signIn.basicHeader();
        signIn.changePassword("new").lockAfter(2);
        assertThat(send(HttpRequest.newBuilder(URI.create(journal.url()))).statusCode())
                .isEqualTo(401);
        assertThat(List.of(report(old), status(""), report(old), report("Basic !"), status("")))
                .containsExactly(401, 200, 401, 401, 401);
        assertThat(signIn.isLocked()).isTrue();
        assertThat(signIn.failedSignIns()).isEqualTo(4);
        assertThat(report(signIn.unlock().basicHeader())).isEqualTo(200);
        signIn.required(false);
        assertThat(report(old)).isEqualTo(200);
    }

    @Test
    void theClientGoesInTheFormOrAHeader() {
        String header =
                "Basic " + Base64.getEncoder().encodeToString("id:CANARY-secret".getBytes(UTF_8));
        assertThat(report(bearer(refresh("CANARY-refresh")))).isEqualTo(200);
        assertThat(
                        report(
                                bearer(
                                        send(
                                                token(
                                                                "grant_type=refresh_token&refresh_token=CANARY-refresh")
                                                        .header("Authorization", header)))))
                .isEqualTo(200);
        assertThat(send(token("grant_type=refresh_token&refresh_token=CANARY-refresh")).body())
                .contains("invalid_client");
        assertThat(send(token("grant_type=password")).body()).contains("unsupported_grant_type");
        assertThat(tenant.tokenRequests())
                .extracting(Request::status)
                .containsExactly(200, 200, 401, 400);
        assertThat(tenant.tokenRequests().get(0).parameter("client_id")).isEqualTo("id");
        assertThat(tenant.requests().get(0).header("authorization")).isEqualTo("Bearer ***");
        assertThat(tenant.tokenRequests())
                .allSatisfy(
                        request ->
                                assertThat(request + " " + request.parameters() + request.headers())
                                        .doesNotContain("CANARY", header));
    }

    @Test
    void accessTokensExpireWhateverTheReplySaid() {
        assertThat(object(refresh("CANARY-refresh").body())).containsEntry("expires_in", 3600);
        signIn.omitExpiresIn();
        assertThat(object(refresh("CANARY-refresh").body())).doesNotContainKey("expires_in");
        signIn.tokenLifetime(Duration.ofMinutes(5)).expiresIn(-1);
        HttpResponse<String> reply = refresh("CANARY-refresh");
        assertThat(object(reply.body())).containsEntry("expires_in", -1);
        clock.advance(Duration.ofSeconds(299));
        assertThat(report(bearer(reply))).isEqualTo(200);
        clock.advance(Duration.ofSeconds(1));
        assertThat(report(bearer(reply))).isEqualTo(401);
        String fresh = bearer(refresh("CANARY-refresh"));
        signIn.expireAccessTokens();
        assertThat(report(fresh)).isEqualTo(401);
        assertThat(signIn.failedSignIns()).isZero();
    }

    @Test
    void refreshTokensRotateAndAreRevoked() {
        signIn.rotateRefreshTokens(true);
        String next = (String) object(refresh("CANARY-refresh").body()).get("refresh_token");
        assertThat(refresh("CANARY-refresh").statusCode()).isEqualTo(401);
        String access = bearer(refresh(next));
        signIn.revokeRefreshToken().invalidGrantStatus(400);
        HttpResponse<String> refused = refresh(signIn.refreshToken());
        assertThat(refused.statusCode()).isEqualTo(400);
        assertThat(refused.body()).contains("invalid_grant");
        assertThat(report(access)).isEqualTo(401);
    }

    @Test
    void tokenRequestsHaveTheirOwnFaults() {
        tenant.tokenFaults().next(Fault.echoCredentials());
        assertThat(status("")).isEqualTo(200);
        assertThat(refresh("CANARY-refresh").body()).startsWith("401").contains("CANARY-secret");
    }

    @Test
    void aJwtNeedsTheRightKeyAndClaims() throws Exception {
        byte[] encoded =
                Base64.getMimeDecoder()
                        .decode(signIn.newJwtPrivateKey().replaceAll("-----.*-----", ""));
        PrivateKey key =
                KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(encoded));
        long now = clock.instant().getEpochSecond();
        Map<String, Object> claims =
                Map.of("iss", "id", "sub", "isu", "aud", "wd", "exp", now + 300);
        assertThat(report(bearer(jwt(claims, key)))).isEqualTo(200);
        for (Map.Entry<String, ?> wrong :
                List.of(
                        Map.entry("iss", "x"),
                        Map.entry("sub", "x"),
                        Map.entry("aud", "x"),
                        Map.entry("exp", now),
                        Map.entry("exp", now + 3600))) {
            Map<String, Object> changed = new HashMap<>(claims);
            changed.put(wrong.getKey(), wrong.getValue());
            assertThat(jwt(changed, key).body())
                    .contains("invalid_grant", "claim " + wrong.getKey());
        }
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(512); // Quick to make.
        KeyPair other = generator.generateKeyPair();
        assertThat(jwt(claims, other.getPrivate()).statusCode()).isEqualTo(401);
        signIn.trustJwtKey(other.getPublic());
        assertThat(jwt(claims, other.getPrivate()).statusCode()).isEqualTo(200);
        assertThat(jwt(claims, generator.generateKeyPair().getPrivate()).body())
                .contains("not signed by RS256 with the registered key");
    }

    private HttpResponse<String> jwt(Map<String, Object> claims, PrivateKey key)
            throws GeneralSecurityException {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed =
                base64.encodeToString("{\"alg\":\"RS256\"}".getBytes(UTF_8))
                        + "."
                        + base64.encodeToString(Json.write(claims).getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(key);
        signature.update(signed.getBytes(UTF_8));
        return send(
                token(
                        "grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion="
                                + signed
                                + "."
                                + base64.encodeToString(signature.sign())));
    }

    private HttpResponse<String> refresh(String refreshToken) {
        return send(
                token(
                        "grant_type=refresh_token&client_id=id&client_secret=CANARY-secret&refresh_token="
                                + refreshToken));
    }

    private HttpRequest.Builder token(String form) {
        return HttpRequest.newBuilder(URI.create(signIn.tokenUrl()))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form));
    }

    private static String bearer(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return "Bearer " + object(reply.body()).get("access_token");
    }

    private int report(String authorization) {
        return send(signedIn(journal.url()).setHeader("Authorization", authorization)).statusCode();
    }
}
