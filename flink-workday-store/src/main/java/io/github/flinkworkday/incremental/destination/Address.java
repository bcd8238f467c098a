package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.util.Map;

/** Where a destination is and how to sign in, as a person wrote it. Secrets may be references. */
@Internal
public final class Address {
    public final String location;

    /** What a relative path starts from. */
    public final Path folder;

    public final @Nullable String username;
    public final @Nullable String password;

    /** A lake's settings, for its library. */
    public final Map<String, String> properties;

    public Address(
            String location, Path folder, @Nullable String username, @Nullable String password) {
        this(location, folder, username, password, Map.of());
    }

    public Address(
            String location,
            Path folder,
            @Nullable String username,
            @Nullable String password,
            Map<String, String> properties) {
        this.properties = Map.copyOf(properties);
        this.location = location.strip();
        this.folder = folder;
        this.username = username;
        this.password = password;
    }

    /** This address, signing in as given where it does not say how. */
    public Address orSigningInAs(@Nullable String otherUsername, @Nullable String otherPassword) {
        return new Address(
                location,
                folder,
                username != null ? username : otherUsername,
                password != null ? password : otherPassword,
                properties);
    }

    /** Whether it names Iceberg or Delta Lake tables, and no database. */
    public boolean isLake() {
        return location.startsWith("iceberg:") || location.startsWith("delta:");
    }
}
