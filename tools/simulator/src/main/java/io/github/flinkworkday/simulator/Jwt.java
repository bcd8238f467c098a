package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Checks the assertion of a JWT bearer grant. */
final class Jwt {
    /** Five minutes, and one for clocks that differ. */
    private static final Duration LONGEST_LIFE = Duration.ofMinutes(6);

    private Jwt() {}

    /** What is wrong with an assertion, if anything. */
    static Optional<String> flaw(
            String assertion,
            @Nullable PublicKey key,
            String clientId,
            String username,
            Instant now) {
        if (key == null) {
            return Optional.of("The client has no registered key.");
        }
        String[] parts = assertion.split("\\.", -1);
        if (parts.length != 3) {
            return Optional.of("The assertion is not a JWT.");
        }
        Base64.Decoder base64 = Base64.getUrlDecoder();
        Map<String, Object> claims;
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(key);
            signature.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
            if (!"RS256".equals(Json.object(Json.read(base64.decode(parts[0]))).get("alg"))
                    || !signature.verify(base64.decode(parts[2]))) {
                return Optional.of("The assertion is not signed by RS256 with the registered key.");
            }
            claims = Json.object(Json.read(base64.decode(parts[1])));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            return Optional.of("The assertion is not a JWT signed with the registered key.");
        }
        if (!clientId.equals(claims.get("iss"))) {
            return Optional.of("The claim iss is not the client id.");
        }
        if (!username.equals(claims.get("sub"))) {
            return Optional.of("The claim sub is not the integration user.");
        }
        if (Collections.disjoint(
                TypedValues.asList(Objects.requireNonNullElse(claims.get("aud"), "")),
                Arrays.asList("wd", "wd2"))) {
            return Optional.of("The claim aud is neither wd nor wd2.");
        }
        long secondsLeft =
                claims.get("exp") instanceof Number expiry
                        ? expiry.longValue() - now.getEpochSecond()
                        : 0;
        return secondsLeft > 0 && secondsLeft <= LONGEST_LIFE.toSeconds()
                ? Optional.empty()
                : Optional.of("The claim exp is not within five minutes after " + now + ".");
    }

    static KeyPair newKeyPair() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK has no RSA.", e);
        }
    }

    static String pem(PrivateKey key) {
        String encoded =
                Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(key.getEncoded());
        return "-----BEGIN PRIVATE KEY-----\n" + encoded + "\n-----END PRIVATE KEY-----\n";
    }
}
