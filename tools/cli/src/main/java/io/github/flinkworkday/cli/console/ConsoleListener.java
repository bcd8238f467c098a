package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.host.Listener;

import javax.annotation.Nullable;

import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;

/** Shows on the console what a pipeline does. */
public final class ConsoleListener implements Listener {
    private final Console console;
    private final InstantSource clock;
    private final Map<String, ProgressDisplay> displays = new HashMap<>();

    public ConsoleListener(Console console, InstantSource clock) {
        this.console = console;
        this.clock = clock;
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
    public void progress(String table, double share, long windows, long rows) {
        displays.computeIfAbsent(table, name -> new ProgressDisplay(console, clock, name))
                .show(share, windows, rows);
    }

    @Override
    public void ended(String table, @Nullable ExplainedException failure) {
        displays.remove(table);
        console.status("");
        if (failure != null) {
            console.error(table + ": " + failure.getMessage());
        }
    }
}
