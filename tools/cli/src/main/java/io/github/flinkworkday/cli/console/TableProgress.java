package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.Wording;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** How far one table has come. The share done is between 0 and 1. */
record TableProgress(Instant started, double share, long windows, long rows) {
    private static final int BAR_WIDTH = 20;

    String bar() {
        int filled = (int) (Math.min(1, share) * BAR_WIDTH);
        return "[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "]";
    }

    String facts(Instant now) {
        Duration spent = Duration.between(started, now);
        String time =
                share > 0 && share < 1
                        ? spoken(Duration.ofMillis((long) (spent.toMillis() * (1 - share) / share)))
                                + " left"
                        : spoken(spent) + " so far";
        return String.format(
                Locale.ROOT,
                "%d%%, %s, %s, %s",
                (int) (share * 100),
                Wording.count(windows, "window"),
                Wording.count(rows, "row"),
                time);
    }

    static String spoken(Duration time) {
        if (time.toHours() > 0) {
            return time.toHours() + " h " + time.toMinutesPart() + " min";
        }
        return (time.toMinutes() > 0 ? time.toMinutes() + " min " : "")
                + time.toSecondsPart()
                + " s";
    }
}
