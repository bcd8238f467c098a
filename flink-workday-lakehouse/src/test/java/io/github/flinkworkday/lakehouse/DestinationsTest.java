package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Locale;
import java.util.Map;

@ParameterizedClass
@ValueSource(strings = {"DUCKDB", "POSTGRES", "ICEBERG", "DELTA"})
class DestinationsTest extends DestinationContract {
    @Parameter String kind;
    private AutoCloseable server = () -> {};

    @Override
    Destination create() throws Exception {
        if (kind.equals("DUCKDB")) {
            return new WarehouseDestination(new Address("dw.duckdb", folder, null, null));
        } else if (kind.equals("POSTGRES")) {
            TestPostgres postgres = TestPostgres.createDatabase();
            server = postgres;
            return new WarehouseDestination(
                    new Address(
                            postgres.url(), folder, TestPostgres.USERNAME, TestPostgres.PASSWORD));
        }
        return new LakeDestination(
                new Address(
                        kind.toLowerCase(Locale.ROOT) + ":a [lake]",
                        folder,
                        null,
                        null,
                        Map.of("flink-workday.rows-per-file", "8")));
    }

    @AfterEach
    void stop() throws Exception {
        server.close();
    }
}
