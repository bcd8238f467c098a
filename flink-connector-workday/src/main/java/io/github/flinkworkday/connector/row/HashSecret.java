package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.KeyedHash;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The option {@code hash-secret}, for a caller that must hash as the decoders do. For one thread.
 */
@Internal
public final class HashSecret implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Half of a hash still tells any two people apart, and a table remembers many. */
    private static final int REMEMBERED_DIGITS = 32;

    private final Secret secret;
    @Nullable private transient KeyedHash hash;

    /**
     * @param text the secret, or a reference to it
     */
    public HashSecret(String text) {
        this(new Secret("'hash-secret'", text));
    }

    private HashSecret(Secret secret) {
        this.secret = secret;
    }

    /** The same secret, for another thread. */
    public HashSecret copy() {
        return new HashSecret(secret);
    }

    public String fingerprint() {
        return KeyedHash.fingerprint(secret.resolve());
    }

    public String hash(String text) {
        if (hash == null) {
            hash = new KeyedHash(secret.resolve());
        }
        byte[] bytes = text.getBytes(UTF_8);
        Bytes value = new Bytes();
        value.add(bytes, 0, bytes.length);
        hash.replace(value);
        return new String(value.array(), 0, value.length(), UTF_8);
    }

    /** The part of a hash by which an erased person is remembered. */
    public static String remembered(String hash) {
        return hash.substring(0, REMEMBERED_DIGITS);
    }
}
