package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.source.enumerator.SimulatedJob.Entry;
import io.github.flinkworkday.connector.source.enumerator.SimulatedJob.Mode;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

class FailoverSimulationTest {
    private static final int SCHEDULES = 2000;

    @ParameterizedTest
    @EnumSource(
            value = Mode.class,
            names = {"POLLING", "POLLING_WITH_SWEEPS", "SINGLE_UPDATE"})
    void noScheduleLosesAWindow(Mode mode) {
        assertThat(IntStream.range(0, SCHEDULES).filter(seed -> losesRows(seed, mode))).isEmpty();
    }

    @Test
    void aBatchJobEmitsEachRowExactlyOnce() {
        for (int seed = 0; seed < SCHEDULES; seed++) {
            SimulatedJob job = new SimulatedJob(seed, Mode.BATCH);
            List<Entry> output = job.run();
            output.sort(Comparator.comparing(Entry::id));
            assertThat(output).as("seed %d", seed).isEqualTo(job.report);
        }
    }

    @Test
    void theSimulationNoticesWhenWindowsAreConfirmedTooEarly() {
        assertThat(
                        IntStream.range(0, 100)
                                .filter(
                                        seed ->
                                                losesRows(
                                                        seed,
                                                        Mode.POLLING_WITH_EARLY_CONFIRMATION)))
                .isNotEmpty();
    }

    private static boolean losesRows(int seed, Mode mode) {
        SimulatedJob job = new SimulatedJob(seed, mode);
        return !new HashSet<>(job.run()).containsAll(job.report);
    }
}
