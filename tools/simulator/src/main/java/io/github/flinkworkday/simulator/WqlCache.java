package io.github.flinkworkday.simulator;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The results from which later pages are cut, by the text of their query. Thread-safe. */
final class WqlCache {
    private static final Duration LIFETIME = Duration.ofMinutes(30);

    /** Bounds the memory of a tenant whose clock stands still. */
    private static final int MOST_RESULTS = 256;

    private record Kept(WqlResult result, Instant expiry) {}

    private final Clock clock;
    private final Map<String, Kept> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);

    WqlCache(Clock clock) {
        this.clock = clock;
    }

    synchronized void put(String query, WqlResult result) {
        leastRecentFirst.put(query, new Kept(result, clock.instant().plus(LIFETIME)));
        if (leastRecentFirst.size() > MOST_RESULTS) {
            leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
        }
    }

    synchronized Optional<WqlResult> get(String query) {
        Instant now = clock.instant();
        leastRecentFirst.values().removeIf(kept -> !now.isBefore(kept.expiry()));
        return Optional.ofNullable(leastRecentFirst.get(query)).map(Kept::result);
    }

    synchronized void clear() {
        leastRecentFirst.clear();
    }
}
