package io.github.flinkworkday.incremental.address;

import io.github.flinkworkday.incremental.destination.Address;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** The one reading of where a warehouse is: a JDBC URL, or the path of a DuckDB file. */
@Internal
public final class WarehouseAddress {
    public static final String DUCKDB = "jdbc:duckdb:";
    public static final String POSTGRES = "jdbc:postgresql:";
    private static final Pattern UNKNOWN_REFERENCE =
            Pattern.compile("\\$\\{(?!env:|file:)[A-Za-z][\\w-]*:.*}|\\{\\{secrets/.*}}");
    private static final Pattern OTHER_FORMAT =
            Pattern.compile(
                    "(?is).*\\.(parquet|[ct]sv|(nd)?jsonl?|xlsx?|orc|avro|arrow|sqlite3?|xml|ya?ml|sql|txt)(\\.(gz|zst))?");

    private WarehouseAddress() {}

    /** The JDBC URL of what a person wrote. */
    public static String urlOf(Address address) {
        String text = address.location;
        refuseUnknownReferences(text, address.username, address.password);
        if (address.isLake()) {
            throw invalid(
                    "Flink SQL keeps its catalog and loads in DuckDB or PostgreSQL. A lake takes only the tables of pipeline files.");
        } else if (text.startsWith(POSTGRES)) {
            return text;
        } else if (text.matches("(?i)postgres(ql)?://.*")) {
            throw invalid(
                    "Name a PostgreSQL warehouse as jdbc:postgresql://HOST:PORT/DATABASE, and sign in with WAREHOUSE_USERNAME and WAREHOUSE_PASSWORD.");
        }
        String file = text.startsWith(DUCKDB) ? text.substring(DUCKDB.length()) : text;
        if (file.isEmpty() || file.matches("(?i)jdbc:.*|\\w+://.*|:memory:.*")) {
            throw invalid(
                    "A warehouse is a DuckDB file or a jdbc:postgresql: URL. Write to other destinations with Flink SQL and their own connector.");
        }
        Path path = pathOf(file, address.folder);
        if (OTHER_FORMAT.matcher(file).matches() && !isDuckDbFile(path)) {
            throw invalid(
                    "The warehouse %s would be a DuckDB database, whatever its name says. Name it NAME.duckdb. To export a table, use sql --format csv.",
                    file);
        }
        return DUCKDB + path.normalize();
    }

    /** Shells leave the tilde of --warehouse=~/file alone. */
    public static Path pathOf(String file, Path folder) {
        return file.startsWith("~/")
                ? Path.of(System.getProperty("user.home"), file.substring(2))
                : folder.resolve(file);
    }

    /** What SQL calls the database at a warehouse's location. DuckDB names it after its file. */
    public static String databaseOf(String location) {
        String resolved = Secrets.resolveWithin(location);
        if (resolved.startsWith(POSTGRES)) {
            String name =
                    resolved.substring(POSTGRES.length()).replaceAll("(?s)^//[^/]*/|\\?.*", "");
            return URLDecoder.decode(name, UTF_8);
        }
        String file = String.valueOf(Path.of(resolved).getFileName());
        return file.replaceFirst("(?s)^\\.*([^.]*).*", "$1");
    }

    /** The DuckDB file that a JDBC URL names, if it does. */
    public static Optional<Path> fileOf(String url) {
        return url.startsWith(DUCKDB)
                ? Optional.of(Path.of(url.substring(DUCKDB.length())))
                : Optional.empty();
    }

    /** One that is taken for text would be sent as a password, or would name a new file. */
    public static void refuseUnknownReferences(
            String url, @Nullable String username, @Nullable String password) {
        if (UNKNOWN_REFERENCE.matcher(url).find()
                || Stream.of(username, password)
                        .anyMatch(
                                value ->
                                        value != null
                                                && UNKNOWN_REFERENCE
                                                        .matcher(value.strip())
                                                        .matches())) {
            throw invalid(
                    "The warehouse has a reference of an unknown kind. Only ${env:NAME} and ${file:PATH} are looked up.");
        }
    }

    private static boolean isDuckDbFile(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(12), ISO_8859_1).endsWith("DUCK");
        } catch (IOException e) {
            return false;
        }
    }
}
