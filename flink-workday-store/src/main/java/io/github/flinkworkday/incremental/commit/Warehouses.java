package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.duckdb.DuckDbEngine;
import io.github.flinkworkday.incremental.postgres.PostgresEngine;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.Engine;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Chooses a warehouse's engine by its URL. */
@Internal
public final class Warehouses {
    private Warehouses() {}

    /** Each may be {@code ${env:NAME}} or {@code ${file:PATH}}, and the URL may contain them. */
    public static Warehouse of(String url, @Nullable String username, @Nullable String password) {
        WarehouseAddress.refuseUnknownReferences(url, username, password);
        if (Stream.of(url, username, password)
                .anyMatch(text -> text != null && Values.hasHalfCharacter(text))) {
            throw invalid(
                    "The warehouse's URL, user or password has half a character: a surrogate without its partner.");
        }
        String resolved = Secrets.resolveWithin(url.strip());
        Engine engine =
                resolved.startsWith(WarehouseAddress.DUCKDB)
                        ? DuckDbEngine.FILE
                        : PostgresEngine.INSTANCE;
        Warehouse warehouse = new Warehouse(engine, url.strip(), username, password);
        if (!engine.isEmbedded() && !resolved.startsWith(WarehouseAddress.POSTGRES)) {
            throw invalid(
                    "'%s' is not a warehouse URL. Write jdbc:duckdb:FILE or jdbc:postgresql://HOST/DATABASE.",
                    warehouse);
        }
        return warehouse;
    }
}
