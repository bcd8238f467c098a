package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.HoldsSecrets;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Where a lake is and how to sign in. Secrets that were given as references stay references, so it
 * can travel in a job graph.
 *
 * @param root a folder's absolute path or an {@code s3://} location; null if the properties name a
 *     catalog
 */
@Internal
public record LakeAddress(Format format, @Nullable String root, Map<String, String> properties)
        implements Serializable, HoldsSecrets {
    private static final Pattern SECRET_KEY =
            Pattern.compile(
                    "(?i).*(secret|token|credential|password|key|authorization|connection-string).*");

    /** These have a secret's word in their name, and only say where, which or whether. */
    private static final Pattern ABOUT_A_SECRET =
            Pattern.compile(
                    "(?i).*([-._](enabled|uri|url|endpoint|path|type|impl|provider|ms|at|key-id)|keystore|key-?vault.*)");

    /** Shorter values, such as {@code true}, would blot out plain words of a message. */
    private static final int SHORTEST_SECRET = 6;

    private static final String ROWS_PER_FILE = "flink-workday.rows-per-file";

    public static LakeAddress of(Address address) {
        String[] parts = address.location.split(":", 2);
        Format format = Format.valueOf(parts[0].toUpperCase(Locale.ROOT));
        Map<String, String> properties = new TreeMap<>(address.properties);
        properties
                .values()
                .forEach(value -> WarehouseAddress.refuseUnknownReferences(value, null, null));
        if (!properties.getOrDefault(ROWS_PER_FILE, "1").matches("[1-9]\\d{0,9}")) {
            throw invalid("%s must be a number of rows, such as 1000000.", ROWS_PER_FILE);
        }
        if (!properties
                .getOrDefault(Encryption.ALLOW_INSECURE, "false")
                .matches("(?i)true|false|\\$\\{.*}")) {
            throw invalid("%s must be true or false.", Encryption.ALLOW_INSECURE);
        }
        String place =
                parts[1].isBlank() && format == Format.DELTA
                        ? properties.getOrDefault("warehouse", "")
                        : parts[1].strip();
        if (format == Format.ICEBERG
                && place.isEmpty()
                && (properties.containsKey("uri") || properties.containsKey("catalog-impl"))) {
            return new LakeAddress(format, null, properties);
        } else if (format == Format.DELTA
                && place.matches("s3a?://[a-z0-9][a-z0-9.-]*(/[^?#]*)?")) {
            return new LakeAddress(
                    format, place.replaceFirst("^s3a:", "s3:").replaceAll("/+$", ""), properties);
        } else if (place.isEmpty() || place.matches("(?s)\\w+:/.*|.*\\$\\{.*")) {
            throw invalid(
                    format == Format.DELTA
                            ? "Name Delta tables as delta:FOLDER or delta:s3://BUCKET/PATH."
                            : "Name Iceberg tables as iceberg:FOLDER. Anywhere else they need a catalog: an entry of warehouses with type: iceberg, and its uri under properties. sql, log, rewind and reset find that with --file.");
        }
        // Shells leave the tilde of iceberg:~/lake alone.
        Path folder =
                place.startsWith("~/")
                        ? Path.of(System.getProperty("user.home"), place.substring(2))
                        : address.folder.resolve(place);
        return new LakeAddress(format, folder.toAbsolutePath().normalize().toString(), properties);
    }

    /** Present if the tables are on this machine. */
    public Optional<Path> folder() {
        return root == null || root.startsWith("s3://")
                ? Optional.empty()
                : Optional.of(Path.of(root));
    }

    /**
     * Each update writes again the files that it touches, which is why the default is not larger.
     */
    public long rowsPerFile() {
        return Long.parseLong(properties.getOrDefault(ROWS_PER_FILE, "250000"));
    }

    /** The properties, with what their references stand for on this machine. */
    public Map<String, String> resolvedProperties() {
        Map<String, String> resolved = new HashMap<>();
        properties.forEach((key, value) -> resolved.put(key, Secrets.resolveWithin(value)));
        return resolved;
    }

    @Override
    public Optional<String> spelledOutSecret() {
        return properties.entrySet().stream()
                .filter(entry -> spellsOutSecret(entry.getKey(), entry.getValue()))
                .map(entry -> "The lake's property " + entry.getKey())
                .findFirst();
    }

    /** A value may be partly a reference, as a credential is whose id is written out. */
    private boolean spellsOutSecret(String key, String written) {
        // The key for S3's encryption is a secret only if the customer provides it.
        boolean namesKmsKey =
                key.equals("s3.sse.key")
                        && !"custom".equalsIgnoreCase(properties.get("s3.sse.type"));
        boolean isSecret =
                SECRET_KEY.matcher(key).matches()
                        && !ABOUT_A_SECRET.matcher(key).matches()
                        && !namesKmsKey;
        boolean refers = written.matches("(?s).*\\$\\{(env|file):.+}.*");
        return (isSecret && !refers && !written.isBlank())
                || !Secrets.literalsIn(written).isEmpty();
    }

    /** A library's message, which may quote what it was given. */
    String withoutSecrets(String message) {
        List<String> secrets = new ArrayList<>();
        resolvedProperties()
                .forEach(
                        (key, value) -> {
                            String written = requireNonNull(properties.get(key));
                            secrets.addAll(Secrets.literalsIn(value));
                            secrets.addAll(Secrets.referredToIn(written));
                            if (SECRET_KEY.matcher(key).matches() || Secrets.isReference(written)) {
                                secrets.add(value);
                                // An OAuth credential is an id and a secret, with a colon between
                                // them.
                                secrets.add(value.substring(value.indexOf(':') + 1));
                            }
                        });
        return secrets.stream()
                .filter(secret -> secret.length() >= SHORTEST_SECRET)
                // One secret may be a part of another.
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(message, (text, secret) -> text.replace(secret, "***"));
    }

    @Override
    public String toString() {
        // One catalog server may have many warehouses.
        String catalog =
                Stream.of("uri", "warehouse")
                        .map(properties::get)
                        .filter(Objects::nonNull)
                        .map(
                                text ->
                                        text.replaceAll("(?s)[?;].*", "")
                                                .replaceAll("//[^/].*@", "//"))
                        .collect(joining(" "));
        return format.name().toLowerCase(Locale.ROOT) + ":" + (root != null ? root : catalog);
    }
}
