package io.github.flinkworkday.connector.row.cell;

import org.apache.flink.annotation.Internal;

import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

import java.security.GeneralSecurityException;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

/** HMAC-SHA256 in lower-case hexadecimal: equal values still join, and nobody can try guesses. */
@Internal
public final class KeyedHash {
    private static final String ALGORITHM = "HmacSHA256";

    private final Mac mac;

    public KeyedHash(String secret) {
        try {
            mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java platform has " + ALGORITHM, e);
        }
    }

    /** Tells one secret from another. It is stored, so it is kept to 24 bits. */
    public static String fingerprint(String secret) {
        return new KeyedHash(secret).of("flink-workday fingerprint").substring(0, 6);
    }

    public String of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        Bytes value = new Bytes();
        value.add(bytes, 0, bytes.length);
        replace(value);
        return new String(value.array(), 0, value.length(), US_ASCII);
    }

    public void replace(Bytes value) {
        mac.update(value.array(), 0, value.length());
        value.clear();
        for (byte octet : mac.doFinal()) {
            value.addByte(Character.forDigit((octet >> 4) & 0xF, 16));
            value.addByte(Character.forDigit(octet & 0xF, 16));
        }
    }
}
