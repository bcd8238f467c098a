package io.github.flinkworkday.connector.catalog;

import org.apache.flink.table.catalog.CatalogTable;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps a database's answers for a while. The planner asks for a table many times in one statement,
 * and a tenant lists a hundred sources or fields a request.
 */
final class CachedDatabase implements Database {
    private static final Duration LIFETIME = Duration.ofMinutes(10);

    private final Database database;
    private final Clock clock;
    private final Map<String, Optional<CatalogTable>> tables = new HashMap<>();
    @Nullable private List<String> names;
    private Instant expiry = Instant.MIN;

    CachedDatabase(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    @Override
    public synchronized List<String> tableNames() {
        forgetIfExpired();
        if (names == null) {
            names = List.copyOf(database.tableNames());
        }
        return names;
    }

    @Override
    public synchronized Optional<CatalogTable> table(String name) {
        forgetIfExpired();
        return tables.computeIfAbsent(name, database::table);
    }

    private void forgetIfExpired() {
        if (!clock.instant().isBefore(expiry)) {
            names = null;
            tables.clear();
            expiry = clock.instant().plus(LIFETIME);
        }
    }
}
