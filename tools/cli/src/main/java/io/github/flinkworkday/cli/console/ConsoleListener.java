package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.Listener;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Shows what a pipeline does. A terminal gets a line for each running table and one for the whole;
 * a log gets a plain line for each now and then.
 */
public final class ConsoleListener implements Listener {
    /** More lines could scroll out of a small window, from where they can't be cleared. */
    private static final int MOST_LINES = 12;

    private static final Duration BETWEEN_LOG_LINES = Duration.ofSeconds(15);

    private final Console console;
    private final InstantSource clock;
    private final boolean showsFailures;
    private final Map<String, TableProgress> running = new LinkedHashMap<>();
    private final Map<String, Instant> lastLogged = new HashMap<>();
    private Instant began = Instant.EPOCH;
    private int tables;
    private int ended;
    private int failed;

    /**
     * @param showsFailures false if the command's own result lists them
     */
    public ConsoleListener(Console console, InstantSource clock, boolean showsFailures) {
        this.console = console;
        this.clock = clock;
        this.showsFailures = showsFailures;
    }

    @Override
    public synchronized void began(int count) {
        began = clock.instant();
        tables = count;
        ended = 0;
        failed = 0;
    }

    @Override
    public synchronized void started(String table) {
        running.put(table, new TableProgress(clock.instant(), 0, 0, 0));
        lastLogged.put(table, clock.instant());
        redraw();
    }

    @Override
    public void notice(String table, String text) {
        console.say(table + ": " + text);
    }

    @Override
    public void warning(String table, String text) {
        console.warn(table + ": " + text);
    }

    @Override
    public synchronized void progress(String table, double share, long windows, long rows) {
        Instant now = clock.instant();
        TableProgress progress =
                running.computeIfPresent(
                        table,
                        (name, before) ->
                                new TableProgress(before.started(), share, windows, rows));
        if (progress != null
                && !console.isTerminal()
                && !now.isBefore(lastLogged.getOrDefault(table, now).plus(BETWEEN_LOG_LINES))) {
            lastLogged.put(table, now);
            notice(table, progress.facts(now));
        }
        redraw();
    }

    @Override
    public synchronized void ended(String table, @Nullable ExplainedException failure) {
        TableProgress progress = running.remove(table);
        ended++;
        failed += failure == null ? 0 : 1;
        redraw();
        if (failure != null && showsFailures) {
            console.error(table + ": " + failure.getMessage());
        } else if (failure == null && progress != null && tables > 1) {
            notice(
                    table,
                    "Ended after %s (%d of %d)."
                            .formatted(
                                    TableProgress.spoken(
                                            Duration.between(progress.started(), clock.instant())),
                                    ended,
                                    tables));
        }
    }

    private void redraw() {
        Instant now = clock.instant();
        List<String> lines =
                running.entrySet().stream()
                        .limit(MOST_LINES)
                        .map(table -> lineOf(table.getKey(), table.getValue(), now))
                        .collect(Collectors.toCollection(ArrayList::new));
        if (tables > 1 && ended < tables) {
            lines.add(
                    "%d of %d tables ended%s, %d running, %s so far"
                            .formatted(
                                    ended,
                                    tables,
                                    failed == 0 ? "" : " (" + failed + " failed)",
                                    running.size(),
                                    TableProgress.spoken(Duration.between(began, now))));
        }
        console.status(lines);
    }

    private static String lineOf(String table, TableProgress progress, Instant now) {
        return table + " " + progress.bar() + " " + progress.facts(now);
    }
}
