package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.testing.TestLake;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Files;

@ParameterizedClass
@ValueSource(strings = {"DUCKDB", "POSTGRES", "ICEBERG", "DELTA", "REST_ON_S3", "DELTA_ON_S3"})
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
        TestLake lake =
                new TestLake(
                        TestLake.Kind.valueOf(kind),
                        Files.createDirectory(
                                folder.resolve(kind.endsWith("S3") ? "plain" : "[odd]")));
        server = lake;
        return lake.destination();
    }

    @AfterEach
    void stop() throws Exception {
        server.close();
    }
}
