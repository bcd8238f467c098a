package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.Wording;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Locale;

/** Shows how far a load is: a bar on a terminal, and in a log a plain line now and then. */
public final class ProgressDisplay implements AutoCloseable {
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(15);
    private static final int BAR_WIDTH = 20;

    private final Console console;
    private final InstantSource clock;
    private final String name;
    private final Instant started;
    private Instant lastLine;

    public ProgressDisplay(Console console, InstantSource clock, String name) {
        this.console = console;
        this.clock = clock;
        this.name = name;
        this.started = clock.instant();
        this.lastLine = started;
    }

    /** The share done is between 0 and 1. */
    public void show(double share, long windows, long rows) {
        Instant now = clock.instant();
        Duration spent = Duration.between(started, now);
        String time =
                share > 0 && share < 1
                        ? spoken(Duration.ofMillis((long) (spent.toMillis() * (1 - share) / share)))
                                + " left"
                        : spoken(spent) + " so far";
        String facts =
                String.format(
                        Locale.ROOT,
                        "%d%%, %s, %s, %s",
                        (int) (share * 100),
                        Wording.count(windows, "window"),
                        Wording.count(rows, "row"),
                        time);
        if (console.isTerminal()) {
            int filled = (int) (share * BAR_WIDTH);
            console.status(
                    name
                            + " ["
                            + "#".repeat(filled)
                            + ".".repeat(BAR_WIDTH - filled)
                            + "] "
                            + facts);
        } else if (!now.isBefore(lastLine.plus(BETWEEN_LINES))) {
            lastLine = now;
            console.say(name + ": " + facts);
        }
    }

    private static String spoken(Duration time) {
        if (time.toHours() > 0) {
            return time.toHours() + " h " + time.toMinutesPart() + " min";
        }
        return (time.toMinutes() > 0 ? time.toMinutes() + " min " : "")
                + time.toSecondsPart()
                + " s";
    }

    @Override
    public void close() {
        console.status("");
    }
}
