package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.HoldsSecrets;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Where a warehouse is and how to sign in. It holds no connection, and secrets that were given as
 * references stay references, so it can travel in a job graph.
 */
@Internal
public final class Warehouse implements Serializable, HoldsSecrets {
    private static final long serialVersionUID = 1L;
    private static final String DUCKDB = "jdbc:duckdb:";
    private static final String POSTGRES = "jdbc:postgresql:";

    /** Tells the copy of this class that made a warehouse from one in another JVM or loader. */
    private static final UUID THIS_LOADER = UUID.randomUUID();

    private final String url;
    private final @Nullable String username;
    private final @Nullable String password;
    final boolean isTemporary;
    private final UUID origin = THIS_LOADER;

    private Warehouse(
            String url, @Nullable String username, @Nullable String password, boolean isTemporary) {
        this.isTemporary = isTemporary;
        this.url = url;
        this.username = username;
        this.password = password;
    }

    /** Each may be {@code ${env:NAME}} or {@code ${file:PATH}}, and the URL may contain them. */
    public static Warehouse of(String url, @Nullable String username, @Nullable String password) {
        WarehouseAddress.refuseUnknownReferences(url, username, password);
        if (Stream.of(url, username, password)
                .anyMatch(text -> text != null && Values.hasHalfCharacter(text))) {
            throw invalid(
                    "The warehouse's URL, user or password has half a character: a surrogate without its partner.");
        }
        Warehouse warehouse = new Warehouse(url.strip(), username, password, false);
        String resolved = Secrets.resolveWithin(warehouse.url);
        if (!resolved.startsWith(DUCKDB) && !resolved.startsWith(POSTGRES)) {
            throw invalid(
                    "'%s' is not a warehouse URL. Write jdbc:duckdb:FILE or jdbc:postgresql://HOST/DATABASE.",
                    warehouse);
        }
        return warehouse;
    }

    /**
     * A new DuckDB database in this process's memory, which spills to disk. All such share one
     * memory limit. The caller keeps a session open for as long as it is needed, and then detaches
     * it.
     */
    public static Warehouse temporary() {
        return new Warehouse(DUCKDB + "temporary-" + UUID.randomUUID(), null, null, true);
    }

    /** Whether this is a DuckDB file, which only jobs in this JVM can reach. */
    public boolean isEmbedded() {
        return Secrets.resolveWithin(url).startsWith(DUCKDB);
    }

    /** The schema that every warehouse of this kind starts with. */
    public String defaultSchema() {
        return isEmbedded() ? "main" : "public";
    }

    /** As {@link Dialect#fold}, without connecting. */
    public String fold(String name) {
        return isEmbedded() ? DuckDbNames.fold(name) : name;
    }

    /** Whether a column can have this name, as far as is known without connecting. */
    public boolean takesColumnName(String name) {
        return !name.isEmpty()
                && Sql.canCarry(name)
                && (isEmbedded()
                        ? !DuckDbNames.isSystemColumn(fold(name))
                        : PostgresLimits.takesColumnName(name));
    }

    @Override
    public Optional<String> spelledOutSecret() {
        boolean spelledOut =
                Secrets.isSpelledOut("url", url)
                        || (password != null && Secrets.isSpelledOut("password", password));
        return spelledOut ? Optional.of("The password of " + this) : Optional.empty();
    }

    /** Opens a session. A DuckDB file is closed to other processes until the last one ends. */
    public Session connect() {
        boolean embedded = isEmbedded();
        if (embedded && !origin.equals(THIS_LOADER)) {
            throw invalid(
                    "The DuckDB warehouse %s works only with embedded Flink, and this job runs elsewhere. Use PostgreSQL with a cluster.",
                    this);
        }
        String address = Secrets.resolveWithin(url);
        Properties signIn = new Properties();
        if (username != null) {
            signIn.setProperty("user", Secrets.resolve(username));
        }
        if (password != null) {
            signIn.setProperty("password", Secrets.resolve(password));
        }
        try {
            return embedded
                    ? DuckDbDialect.connect(this, address.substring(DUCKDB.length()))
                    : PostgresDialect.connect(this, address, signIn);
        } catch (SQLException e) {
            // Drivers quote the URL in their messages, so the cause is scrubbed and not chained.
            String reason = String.valueOf(e.getMessage()).replace(address, toString());
            for (String secret : Secrets.literalsIn(address)) {
                reason = reason.replace(secret, "***");
            }
            IncrementalLoadException.Kind kind = SqlErrors.kindOf(e);
            if (embedded && kind == IncrementalLoadException.Kind.BUSY) {
                reason =
                        "another process has the file open. Close it there, or try again later. "
                                + reason;
            }
            throw new IncrementalLoadException(
                    kind, "Cannot open the warehouse " + this + ": " + reason);
        } catch (NoClassDefFoundError e) {
            throw invalid(
                    "The JDBC driver for %s is missing. Put the jar of %s into Flink's lib/ folder.",
                    this, embedded ? "org.duckdb:duckdb_jdbc" : "org.postgresql:postgresql");
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Warehouse
                && url.equals(((Warehouse) other).url)
                && Objects.equals(username, ((Warehouse) other).username);
    }

    @Override
    public int hashCode() {
        return Objects.hash(url, username);
    }

    /** The URL without its parameters and credentials. */
    @Override
    public String toString() {
        return url.replaceAll("(?s)[?;].*", "").replaceAll("//[^/].*@", "//");
    }
}
