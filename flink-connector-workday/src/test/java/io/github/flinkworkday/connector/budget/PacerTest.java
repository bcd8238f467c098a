package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.RequestFailure.Reason;

import org.junit.jupiter.api.Test;

import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

class PacerTest {
    private final Pacer pacer = new Pacer(8, 500);

    @Test
    void theFirstRequestGoesAloneAndSoDoesOneDuringMaintenance() {
        pacer.goAlone();
        assertThat(room()).isEqualTo(1);
        pacer.succeeded();
        assertThat(room()).isEqualTo(8);
        pacer.failed(Reason.MAINTENANCE, 0);
        assertThat(room()).isEqualTo(1);
    }

    @Test
    void throttlingPausesAllRequestsAndHalvesThemUntilSomeSucceed() {
        pacer.succeeded();
        pacer.sent(1000);
        assertThat(pacer.notBeforeMillis()).isEqualTo(1500);

        pacer.failed(Reason.THROTTLED, 3000);
        pacer.failed(Reason.BROKEN, 2000);

        assertThat(pacer.notBeforeMillis()).isEqualTo(3000);
        assertThat(room()).isEqualTo(4);
        IntStream.range(0, 30).forEach(i -> pacer.succeeded());
        assertThat(room()).isEqualTo(8);
    }

    private long room() {
        return IntStream.range(0, 100).filter(pacer::hasRoom).count();
    }
}
