package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.OnEachLake;

import org.junit.jupiter.api.Tag;

@Tag("thorough")
@OnEachLake
class RandomHistoryInLakesITCase extends RandomHistoryITCase {}
