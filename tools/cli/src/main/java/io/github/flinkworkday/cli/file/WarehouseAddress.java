package io.github.flinkworkday.cli.file;

import io.github.flinkworkday.cli.console.CommandException;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Where a warehouse is and how to sign in. The password is usually a reference, such as {@code
 * ${env:NAME}}, that is resolved where it is used.
 */
public record WarehouseAddress(String url, @Nullable String username, @Nullable String password) {
    private static final String DUCKDB = "jdbc:duckdb:";
    private static final String POSTGRES = "jdbc:postgresql:";
    private static final Pattern UNKNOWN_REFERENCE =
            Pattern.compile("\\$\\{(?!env:|file:)[A-Za-z][\\w-]*:.*}|\\{\\{secrets/.*}}");
    private static final Pattern OTHER_FORMAT =
            Pattern.compile(
                    "(?is).*\\.(parquet|[ct]sv|(nd)?jsonl?|xlsx?|orc|avro|arrow|sqlite3?|xml|ya?ml|sql|txt)(\\.(gz|zst))?");

    /** Reads a JDBC URL, or the path of a DuckDB file relative to a folder. */
    public static WarehouseAddress of(
            String location, Path folder, @Nullable String username, @Nullable String password) {
        String text = location.strip();
        if (UNKNOWN_REFERENCE.matcher(text).find()
                || Stream.of(username, password)
                        .anyMatch(
                                value ->
                                        value != null
                                                && UNKNOWN_REFERENCE
                                                        .matcher(value.strip())
                                                        .matches())) {
            throw CommandException.wrongInput(
                    "The warehouse has a reference of an unknown kind. Only ${env:NAME} and ${file:PATH} are looked up.");
        }
        if (text.startsWith(POSTGRES)) {
            return new WarehouseAddress(text, username, password);
        }
        if (text.matches("(?i)postgres(ql)?://.*")) {
            throw CommandException.wrongInput(
                    "Name a PostgreSQL warehouse as jdbc:postgresql://HOST:PORT/DATABASE, and sign in"
                            + " with WAREHOUSE_USERNAME and WAREHOUSE_PASSWORD.");
        }
        String file = text.startsWith(DUCKDB) ? text.substring(DUCKDB.length()) : text;
        if (file.isEmpty() || file.matches("(?i)jdbc:.*|\\w+://.*|:memory:.*")) {
            throw CommandException.wrongInput(
                    "A warehouse is a DuckDB file or a jdbc:postgresql: URL. Write to other"
                            + " destinations with Flink SQL and their own connector.");
        }
        // Shells leave the tilde of --warehouse=~/file alone.
        Path path =
                file.startsWith("~/")
                        ? Path.of(System.getProperty("user.home"), file.substring(2))
                        : folder.resolve(file);
        if (OTHER_FORMAT.matcher(file).matches() && !isDuckDbFile(path)) {
            throw CommandException.wrongInput(
                    "The warehouse %s would be a DuckDB database, whatever its name says. Name it NAME.duckdb. To export a table, use sql --format csv."
                            .formatted(file));
        }
        return new WarehouseAddress(DUCKDB + path.normalize(), null, null);
    }

    private static boolean isDuckDbFile(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(12), ISO_8859_1).endsWith("DUCK");
        } catch (IOException e) {
            return false;
        }
    }

    /** The DuckDB file, if that is what this is. */
    public Optional<Path> file() {
        return url.startsWith(DUCKDB)
                ? Optional.of(Path.of(url.substring(DUCKDB.length())))
                : Optional.empty();
    }

    /** Fit for messages: without the URL's parameters, which may hold a password. */
    @Override
    public String toString() {
        return file().map(Path::toString)
                .orElseGet(() -> url.replaceFirst("\\?.*", "").replaceFirst("//.*@", "//"));
    }
}
