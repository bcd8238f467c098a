package io.github.flinkworkday.cli.pipeline;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("thorough")
@ParameterizedClass
@EnumSource(
        value = PipelineTestBase.Destination.class,
        names = {"ICEBERG", "DELTA"})
class RandomHistoryInLakesITCase extends RandomHistoryITCase {
    @Parameter Destination destination;

    @Override
    Destination destination() {
        return destination;
    }
}
