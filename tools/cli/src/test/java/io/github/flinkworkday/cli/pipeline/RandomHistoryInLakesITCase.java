package io.github.flinkworkday.cli.pipeline;

import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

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
