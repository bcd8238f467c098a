package io.github.flinkworkday.pipeline.settings;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TimeUtils;

import java.time.Duration;
import java.util.Optional;

/** Reads durations as Flink's options spell them. */
@Internal
public final class Durations {
    public static final String EXPECTED =
            "must be a duration with its unit, such as 15m, 6h or 7d.";

    private Durations() {}

    /**
     * Empty unless the text is a positive duration. A bare number would mean milliseconds to Flink.
     */
    public static Optional<Duration> parse(String text) {
        try {
            return text.strip().matches("\\d*")
                    ? Optional.empty()
                    : Optional.of(TimeUtils.parseDuration(text))
                            .filter(duration -> duration.toMillis() > 0);
        } catch (IllegalArgumentException | ArithmeticException e) {
            return Optional.empty();
        }
    }
}
