package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.destination.Loopback;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.postgresql.Driver;
import org.postgresql.PGProperty;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;

/** Connects with TLS beyond loopback, where the driver by itself would fall back to plain text. */
final class PostgresTls {
    private static final String REJECTED = "08004";

    private PostgresTls() {}

    static Connection connect(Warehouse warehouse, String url, Properties settings)
            throws SQLException {
        boolean required = isRequiredFor(url);
        if (required) {
            PGProperty.SSL_MODE.set(settings, "require");
        }
        try {
            return requireNonNull(new Driver().connect(url, settings));
        } catch (SQLException e) {
            if (required
                    && REJECTED.equals(e.getSQLState())
                    && String.valueOf(e.getMessage()).contains("SSL")) {
                throw invalid(
                        "The warehouse %s offers no TLS, so rows and the sign-in would cross the network in plain text. If that is meant, add sslmode=disable to its URL.",
                        warehouse);
            }
            throw e;
        }
    }

    /** False too if the URL makes its own choice. */
    static boolean isRequiredFor(String url) {
        Properties written = Driver.parseURL(url, null);
        if (written == null
                || PGProperty.SSL_MODE.isPresent(written)
                || PGProperty.SSL.isPresent(written)) {
            return false;
        }
        String hosts = requireNonNull(PGProperty.PG_HOST.getOrDefault(written));
        return !Stream.of(hosts.split(",")).allMatch(Loopback::isHost);
    }
}
