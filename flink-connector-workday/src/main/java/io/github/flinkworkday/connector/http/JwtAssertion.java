package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;

import com.fasterxml.jackson.core.io.JsonStringEncoder;

import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The signed claim with which an API client asks for a user's token. */
final class JwtAssertion implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Duration LIFE = Duration.ofMinutes(5);

    private final Secret clientId;
    private final Secret username;
    private final Secret privateKey;
    private final String audience;

    JwtAssertion(Secret clientId, Secret username, Secret privateKey, String audience) {
        this.clientId = clientId;
        this.username = username;
        this.privateKey = privateKey;
        this.audience = audience;
    }

    /** Changes with everything that would lead to another access token. */
    String identity() {
        return username.resolve() + "\n" + audience + "\n" + privateKey.resolve();
    }

    String sign(Instant now) {
        String claims =
                String.format(
                        Locale.ROOT,
                        "{\"iss\":\"%s\",\"sub\":\"%s\",\"aud\":\"%s\",\"exp\":%d}",
                        escape(clientId.resolve()),
                        escape(username.resolve()),
                        escape(audience),
                        now.plus(LIFE).getEpochSecond());
        String signed =
                encode("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8))
                        + "."
                        + encode(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(readKey());
            signature.update(signed.getBytes(UTF_8));
            return signed + "." + encode(signature.sign());
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw Errors.settings(
                    "'oauth.private-key-secret' is not an unencrypted RSA key in PKCS#8 PEM form (BEGIN PRIVATE KEY). Convert it with: openssl pkcs8 -topk8 -nocrypt -in KEY");
        }
    }

    private PrivateKey readKey() throws GeneralSecurityException {
        // A key kept in an environment variable often has its line breaks written as \n.
        String base64 =
                privateKey
                        .resolve()
                        .replaceAll(
                                "(?s)\\A.*?-----BEGIN PRIVATE KEY-----|-----END.*|\\\\[nr]|\\s",
                                "");
        return KeyFactory.getInstance("RSA")
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(base64)));
    }

    private static String escape(String text) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(text));
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
