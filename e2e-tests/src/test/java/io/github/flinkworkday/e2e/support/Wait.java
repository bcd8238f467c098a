package io.github.flinkworkday.e2e.support;

import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

import java.time.Duration;

/** Waiting for conditions, long enough for a small machine that is busy with other things. */
public final class Wait {
    public static final Duration DEADLINE = Duration.ofMinutes(8);

    private Wait() {}

    public static ConditionFactory forIt(String what) {
        return Awaitility.await(what)
                .atMost(DEADLINE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200));
    }
}
