package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;

import java.util.UUID;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** A new DuckDB database in this process's memory, which lasts until this is closed. */
@Internal
public final class TemporaryWarehouse implements AutoCloseable {
    private final String name = "temporary-" + UUID.randomUUID();
    public final Warehouse warehouse =
            new Warehouse(DuckDbEngine.TEMPORARY, WarehouseAddress.DUCKDB + name, null, null);
    public final Session session = warehouse.connect();

    @Override
    public void close() {
        try (session) {
            session.execute("USE memory; DETACH " + quote(name));
        }
    }
}
