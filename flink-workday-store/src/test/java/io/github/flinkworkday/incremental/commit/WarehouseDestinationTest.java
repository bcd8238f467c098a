package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.DestinationContract;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.util.IOUtils;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"DUCKDB", "POSTGRES"})
class WarehouseDestinationTest extends DestinationContract {
    @Parameter TestWarehouse.Engine engine;
    private TestPostgres postgres;

    @Override
    protected Destination create() throws Exception {
        if (engine == TestWarehouse.Engine.DUCKDB) {
            return new WarehouseDestination(new Address("dw.duckdb", folder, null, null));
        }
        postgres = TestPostgres.createDatabase();
        return new WarehouseDestination(
                new Address(postgres.url(), folder, TestPostgres.USERNAME, TestPostgres.PASSWORD));
    }

    @AfterEach
    void stop() throws Exception {
        IOUtils.closeAll(postgres);
    }
}
