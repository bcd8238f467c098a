package io.github.flinkworkday.simulator;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Random;

import static org.assertj.core.api.Assertions.assertThat;

class MomentFormatTest {
    private static final DateTimeFormatter JDK =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT)
                    .withZone(TypedValues.PACIFIC);

    @ParameterizedTest
    @ValueSource(strings = {"2025-03-09T10:00:00Z", "2025-11-02T09:00:00Z", "2026-01-01T08:00:00Z"})
    void agreesWithTheJdkOnBothSidesOfAChange(Instant change) {
        MomentFormat format = new MomentFormat(false);
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            Instant near = change.plusMillis(random.nextInt(-7_200_000, 7_200_000));
            for (Instant moment : new Instant[] {near, change.minusMillis(1), change}) {
                assertThat(format.format(moment)).isEqualTo(JDK.format(moment));
            }
        }
    }
}
