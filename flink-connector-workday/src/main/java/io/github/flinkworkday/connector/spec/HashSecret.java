package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.connector.row.ErasedPeople;
import io.github.flinkworkday.connector.row.cell.KeyedHash;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * The option {@code hash-secret}, for a caller that must hash as the decoders do. For one thread.
 */
@Internal
public final class HashSecret {
    final Secret secret;
    @Nullable private KeyedHash hash;

    /**
     * @param text the secret, or a reference to it
     */
    public HashSecret(String text) {
        this.secret = new Secret("'hash-secret'", text);
    }

    public String fingerprint() {
        return KeyedHash.fingerprint(secret.resolve());
    }

    public String hash(String text) {
        if (hash == null) {
            hash = new KeyedHash(secret.resolve());
        }
        return hash.of(text);
    }

    /** See {@link ErasedPeople#remembered}. */
    public static String remembered(String hash) {
        return ErasedPeople.remembered(hash);
    }
}
