package io.github.flinkworkday.benchmarks.decoding;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThatNoException;

class DecodingTest {
    @ParameterizedTest
    @ValueSource(strings = {"payroll", "workers"})
    void everyTimedLayoutGivesTheRightRows(String report) {
        assertThatNoException().isThrownBy(() -> Decoding.requireRightRows(report, 200));
    }
}
