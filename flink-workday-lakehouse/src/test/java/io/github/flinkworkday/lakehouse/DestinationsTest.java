package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.DestinationContract;
import io.github.flinkworkday.lakehouse.testing.TestLake;

import org.apache.flink.util.IOUtils;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Files;

@ParameterizedClass
@EnumSource(names = {"ICEBERG", "DELTA", "REST_ON_S3", "DELTA_ON_S3"})
class DestinationsTest extends DestinationContract {
    @Parameter TestLake.Kind kind;
    private TestLake lake;

    @Override
    protected Destination create() throws Exception {
        lake =
                new TestLake(
                        kind,
                        Files.createDirectory(
                                folder.resolve(kind.name().endsWith("S3") ? "plain" : "[odd]")));
        return lake.destination();
    }

    @AfterEach
    void stop() throws Exception {
        IOUtils.closeAll(lake);
    }
}
